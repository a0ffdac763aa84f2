"""Patterns that are written with umlauts and match every way to type them."""

import re

_TYPED = str.maketrans(
    {"ä": "(?:ä|ae?)", "ö": "(?:ö|oe?)", "ü": "(?:ü|ue?)", "ß": "(?:ß|ss)", "'": "['’]"}
)


def any_spelling(source: str) -> str:
    """Umlauts and apostrophes become groups, so `source` keeps them out of character classes."""
    return source.translate(_TYPED)


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(any_spelling(source), re.IGNORECASE | re.DOTALL)


def one_of(words: str) -> str:
    """A group of the blank-separated `words`, in which an underscore stands for a blank."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + ")"
