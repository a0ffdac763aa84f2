from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from novaberg.domain.timewords import Lean, resolve, resolve_span

BERLIN = ZoneInfo("Europe/Berlin")
TUESDAY = datetime(2026, 5, 12, 9, 14, tzinfo=BERLIN)


def local(written: str) -> datetime:
    return datetime.fromisoformat(written).replace(tzinfo=BERLIN)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("morgen von 14 bis 16 Uhr", "2026-05-13T14:00", "2026-05-13T16:00"),
        ("Freitag 9-11 Uhr", "2026-05-15T09:00", "2026-05-15T11:00"),
        ("morgen 14:00-15:30", "2026-05-13T14:00", "2026-05-13T15:30"),
        ("morgen 9.30-10.15 Uhr", "2026-05-13T09:30", "2026-05-13T10:15"),
        ("morgen zwischen 10 und 12 Uhr", "2026-05-13T10:00", "2026-05-13T12:00"),
        ("Samstag 22 bis 2 Uhr", "2026-05-16T22:00", "2026-05-17T02:00"),
        ("tomorrow 7-9pm", "2026-05-13T19:00", "2026-05-13T21:00"),
        ("tomorrow 11-1pm", "2026-05-13T11:00", "2026-05-13T13:00"),
        ("tomorrow from 9 to 5", "2026-05-13T09:00", "2026-05-13T17:00"),
        ("tomorrow from ten to five", "2026-05-13T10:00", "2026-05-13T17:00"),
        ("from 2 to 4pm on Friday", "2026-05-15T14:00", "2026-05-15T16:00"),
        ("tomorrow at 9 for two hours", "2026-05-13T09:00", "2026-05-13T11:00"),
        ("morgen um 9 für eine halbe Stunde", "2026-05-13T09:00", "2026-05-13T09:30"),
        ("ab Montag für zwei Wochen", "2026-05-18", "2026-06-01"),
        ("3-5 May", "2027-05-03", "2027-05-06"),
        ("10-15 May", "2026-05-10", "2026-05-16"),
        ("June 3-5, 2027", "2027-06-03", "2027-06-06"),
        ("vom 3. bis 5. Juni", "2026-06-03", "2026-06-06"),
        ("3.-5.6.", "2026-06-03", "2026-06-06"),
        ("28.12. - 3.1.2027", "2026-12-28", "2027-01-04"),
        ("Mon-Fri", "2026-05-18", "2026-05-23"),
        ("Montag bis Mittwoch nächster Woche", "2026-05-18", "2026-05-21"),
        ("von heute bis Freitag", "2026-05-12", "2026-05-16"),
        ("between June and August 2023", "2023-06-01", "2023-09-01"),
        ("2019-2021", "2019-01-01", "2022-01-01"),
        ("2026-06-03 to 2026-06-05", "2026-06-03", "2026-06-06"),
        ("2026-06-03 14:00-16:00", "2026-06-03T14:00", "2026-06-03T16:00"),
    ],
)
def test_a_range_or_duration_gives_its_end(text: str, start: str, end: str) -> None:
    span = resolve_span(text, TUESDAY)

    assert span is not None
    assert (span[0].start, span[0].end, span[1]) == (local(start), local(end), local(end))


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("next week", "2026-05-18", "2026-05-25"),
        ("letztes Wochenende", "2026-05-09", "2026-05-11"),
        ("Anfang nächster Woche", "2026-05-18", "2026-05-20"),
        ("Mitte Juni", "2026-06-11", "2026-06-21"),
        ("Ende des Monats", "2026-05-21", "2026-06-01"),
        ("late 2027", "2027-10-01", "2028-01-01"),
        ("last winter", "2025-12-01", "2026-03-01"),
        ("KW 23", "2026-06-01", "2026-06-08"),
        ("Q3 2026", "2026-07-01", "2026-10-01"),
        ("the last week of June", "2026-06-24", "2026-07-01"),
        ("the weekend before 10 April 2023", "2023-04-08", "2023-04-10"),
        ("morgen früh", "2026-05-13", "2026-05-14"),
    ],
)
def test_a_named_stretch_has_its_length_but_no_explicit_end(
    text: str, start: str, end: str
) -> None:
    span = resolve_span(text, TUESDAY)

    assert span is not None
    assert (span[0].start, span[0].end, span[1]) == (local(start), local(end), None)


@pytest.mark.parametrize(
    "text",
    [
        "5-3 June",
        "2021-2019",
        "morgen mit 3 Leuten",
        "Blursday at 10",
        "am 3. Blorp",
        "next week at 10",
        "nach Weihnachten",
        "Chinese New Year",
        "in 99999 years",
        "morgen früh um 20 Uhr",
        "am ٣. Mai",
        "",
    ],
)
def test_what_is_only_partly_understood_is_refused(text: str) -> None:
    assert resolve(text, TUESDAY) is None


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("Tuesday", "2026-05-05"),
        ("May", "2026-05-01"),
        ("3.11.", "2025-11-03"),
        ("Ostern", "2026-04-05"),
        ("am 20.", "2026-04-20"),
        ("next Friday", "2026-05-15"),
    ],
)
def test_a_past_lean_turns_only_bare_names_backwards(text: str, start: str) -> None:
    period = resolve(text, TUESDAY, lean=Lean.PAST)

    assert period is not None
    assert period.start == local(start)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("29.3.2026 2:30 Uhr nachts", "2026-03-29T03:30:00+02:00"),
        ("2026-10-25T02:30", "2026-10-25T02:30:00+02:00"),
        ("2026-10-25T02:30+01:00", "2026-10-25T02:30:00+01:00"),
    ],
)
def test_a_skipped_time_moves_on_and_a_repeated_one_is_the_first(text: str, start: str) -> None:
    period = resolve(text, TUESDAY)

    assert period is not None
    assert period.start.isoformat() == start


def test_the_day_on_which_dst_ends_has_25_hours() -> None:
    period = resolve("2026-10-25", TUESDAY)

    assert period is not None
    assert period.end.timestamp() - period.start.timestamp() == timedelta(hours=25).total_seconds()


def test_summer_begins_in_december_in_the_south() -> None:
    period = resolve("next summer", TUESDAY.astimezone(ZoneInfo("Australia/Sydney")))

    assert period is not None
    assert (period.start.year, period.start.month) == (2026, 12)
