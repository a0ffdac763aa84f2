from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import example, given, settings
from hypothesis import strategies as st

from novaberg.domain.periods import Period
from novaberg.domain.timewords import Lean, find_times, resolve
from novaberg.domain.timewords.vocabulary import vocabulary

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
WEEKDAYS = ("Montag", "Tuesday", "Mittwoch", "Thursday", "Freitag", "Saturday", "Sonntag")
FIGURES = "0 1 3. 12 24 31 99 2026 9999 0000 3.11. 1,5 14:30 5/13 2026-11 ٣ ² - , . 99999"

moments = st.builds(
    lambda moment, zone: moment.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)),
    st.datetimes(datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2060-01-01")),
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "UTC"]),
)
one_word_per_meaning = {entry.symbols: " ".join(p) for p, entry in vocabulary().entries.items()}
word_salad = st.lists(
    st.sampled_from(sorted(one_word_per_meaning.values())) | st.sampled_from(FIGURES.split()),
    max_size=7,
).map(" ".join)


def assert_sound(period: Period, said_at: datetime) -> None:
    assert period.start.timestamp() < period.end.timestamp()
    assert period.start.tzinfo is period.end.tzinfo is said_at.tzinfo


@seeded
@given(word_salad | st.text(), moments)
@example("lunch time tonight tomorrow", datetime(2026, 1, 5, tzinfo=UTC))
def test_any_text_gives_sound_periods_or_none(text: str, said_at: datetime) -> None:
    if period := resolve(text, said_at):
        assert_sound(period, said_at)
    previous_end = 0
    for mention in find_times(text, said_at):
        assert_sound(mention.period, said_at)
        assert previous_end <= mention.span[0] < mention.span[1]
        assert text[slice(*mention.span)] == mention.text
        previous_end = mention.span[1]


@seeded
@given(
    st.dates(date(1900, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%A, %b %d, %Y"]),
    moments,
)
def test_a_written_date_is_read_back(day: date, layout: str, said_at: datetime) -> None:
    period = resolve(day.strftime(layout), said_at)

    assert period is not None
    assert period.start.date() == day


@seeded
@given(st.integers(0, 6), st.sampled_from(Lean), moments)
def test_a_weekday_is_within_a_week_and_never_today(
    weekday: int, lean: Lean, said_at: datetime
) -> None:
    period = resolve(WEEKDAYS[weekday], said_at, lean=lean)

    assert period is not None
    days_ahead = (period.start.date() - said_at.date()).days
    assert period.start.weekday() == weekday
    assert 1 <= (days_ahead if lean is Lean.FUTURE else -days_ahead) <= 7


@seeded
@given(st.integers(1, 9000), moments)
def test_hours_elapse_whatever_the_clocks_do(hours: int, said_at: datetime) -> None:
    period = resolve(f"in {hours} Stunden", said_at)

    assert period is not None
    expected = said_at.astimezone(UTC).replace(second=0, microsecond=0) + timedelta(hours=hours)
    assert period.start.astimezone(UTC) == expected


def test_a_long_text_is_read_to_its_end() -> None:
    text = "9" * 30_000 + " " + "a-" * 10_000 + "1." * 10_000 + " and so on. See you tomorrow"

    mentions = find_times(text, datetime(2026, 5, 12, tzinfo=UTC))

    assert [mention.text for mention in mentions] == ["tomorrow"]
