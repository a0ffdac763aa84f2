"""Which entries the person's words mean, and what a partial new time leaves as it is."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from novaberg.domain.periods import Period, Precision
from novaberg.domain.services.likeness import key_of, similarity
from novaberg.domain.text.words import content_words, split_words
from novaberg.domain.timeline import Entry
from novaberg.domain.timewords import resolve

MIN_TITLE_LIKENESS = 0.5
MIN_PART_CHARACTERS = 4
# Words that name no day give the same clock time on another day when they are said later.
_SAID_LATER = (timedelta(days=1), timedelta(days=2))
_NAMES_A_DAY = re.compile(
    r"\b(?:to(?:day|night|morrow)|heute|(?:ueber)?morgen|days?|weeks?|hours?|minutes?"
    r"|tage?n?|wochen?|stunden?|minuten?)\b"
)
_GENERIC = re.compile(r"(?:s?termine?|\bappointments?|\bentry|\beintrag|\bevent)\b")


def titled(entries: Sequence[Entry], words: str) -> list[Entry]:
    """Those with just this title; else with all the words in it; else with one much like it."""
    core = _core(words)
    parts = content_words(split_words(core), None)
    if not parts:
        return [one for one in entries if not core or _core(one.title) == core]

    def has(title: str, part: str) -> bool:
        return part in title.split() or (len(part) >= MIN_PART_CHARACTERS and part in title)

    return (
        [one for one in entries if _core(one.title) == core]
        or [one for one in entries if all(has(key_of(one.title), part) for part in parts)]
        or [one for one in entries if similarity(_core(one.title), core) >= MIN_TITLE_LIKENESS]
    )


def with_the_rest_of(entry: Entry, when: Period, words: str, said_at: datetime) -> Period:
    """ "To Friday" keeps the entry's clock time, and "to 3pm" its day."""
    old, start = entry.starts_at.astimezone(when.start.tzinfo), when.start
    is_one_day = when.precision is Precision.DAY and when.end <= start + timedelta(days=1)
    if is_one_day and entry.precision == Precision.MINUTE:
        start = start.replace(hour=old.hour, minute=old.minute)
        return Period(start, start + timedelta(minutes=1), Precision.MINUTE)
    has_day = entry.precision in (Precision.MINUTE, Precision.DAY)
    if when.precision is Precision.MINUTE and has_day and _is_bare_clock(when, words, said_at):
        shift = old.date() - start.date()
        return Period(start + shift, when.end + shift, when.precision)
    return when


def _is_bare_clock(when: Period, words: str, said_at: datetime) -> bool:
    if _NAMES_A_DAY.search(key_of(words)):
        return False
    later = ((resolve(words, said_at + by), by) for by in _SAID_LATER)
    return all(other is not None and other.start == when.start + by for other, by in later)


def _core(title: str) -> str:
    return " ".join(_GENERIC.sub("", key_of(title)).split())
