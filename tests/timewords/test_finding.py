import json
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from novaberg.domain.timewords import Lean, find_times, is_time_word

TUESDAY = datetime(2026, 5, 12, 9, 14, tzinfo=ZoneInfo("Europe/Berlin"))
LENGTH_OF_LABEL = {"year": 4, "month": 7, "day": 10, "minute": 16}


def mentions_in(text: str) -> list[dict[str, str | None]]:
    return [
        {
            "text": mention.text,
            "start": mention.period.start.isoformat()[: LENGTH_OF_LABEL[mention.period.precision]],
            "marker": mention.marker,
        }
        for mention in find_times(text, TUESDAY)
    ]


def test_model_labelled_sentences_give_their_times_and_no_others() -> None:
    lines = Path(__file__).with_name("sentences.jsonl").read_text("utf-8").splitlines()

    wrong = [
        f"{case['text']!r}: {mentions_in(case['text'])}"
        for case in map(json.loads, lines)
        if mentions_in(case["text"]) != case["mentions"]
    ]

    assert not wrong, f"{len(wrong)} of {len(lines)}:\n" + "\n".join(wrong)


def test_a_span_points_at_its_words_with_their_preposition() -> None:
    text = "Größe? Wir wohnen seit dem 3. März in Köln."

    (mention,) = find_times(text, TUESDAY)

    assert text[slice(*mention.span)] == mention.text == "seit dem 3. März"


@pytest.mark.parametrize(
    ("text", "lean", "start"),
    [
        ("We met in November.", None, date(2025, 11, 1)),
        ("We met in November.", Lean.FUTURE, date(2026, 11, 1)),
        ("We meet in November.", Lean.PAST, date(2025, 11, 1)),
        ("We meet next November.", Lean.PAST, date(2026, 11, 1)),
        ("It rained last Friday.", Lean.FUTURE, date(2026, 5, 8)),
        ("Ich wohne seit November hier.", Lean.FUTURE, date(2025, 11, 1)),
    ],
)
def test_a_lean_wins_over_the_tense_but_not_over_the_words(
    text: str, lean: Lean | None, start: date
) -> None:
    (mention,) = find_times(text, TUESDAY, lean=lean)

    assert mention.period.start.date() == start


def test_a_few_days_ago_covers_every_day_it_can_mean() -> None:
    (mention,) = find_times("I called her a few days ago.", TUESDAY)

    assert mention.period.start.date() == date(2026, 5, 6)
    assert mention.period.end.date() == date(2026, 5, 11)


def test_running_text_is_not_corrected() -> None:
    assert find_times("Wir sehen uns Donnerstga.", TUESDAY) == []


@pytest.mark.parametrize("word", ["November", "Freitag", "morgen", "Ostern", "März", "week's"])
def test_time_words_are_recognised(word: str) -> None:
    assert is_time_word(word)


@pytest.mark.parametrize("word", ["Zahnarzt", "plans", "so", "the", "", "..."])
def test_other_words_are_no_time_words(word: str) -> None:
    assert not is_time_word(word)
