"""The reader's one question to the time words: when does this clause take effect?"""

import re
from datetime import datetime

from novaberg.domain.periods import Period
from novaberg.domain.timewords import Lean, find_times

# "From the 14th to the 20th" is a new date here, not a range.
_NEW_DAY = {
    "am ": re.compile(r"\bauf den (?=\d)", re.IGNORECASE),
    "on the ": re.compile(r"\bto the (?=\d)", re.IGNORECASE),
}


def stated_time(clause: str, said_at: datetime, *, ahead: bool) -> Period | None:
    """The last time that the clause names."""
    for lead, pattern in _NEW_DAY.items():
        if new_day := pattern.search(clause):
            clause = lead + clause[new_day.end() :]
    found = find_times(clause, said_at, lean=Lean.FUTURE if ahead else Lean.PAST)
    return found[-1].period if found else None
