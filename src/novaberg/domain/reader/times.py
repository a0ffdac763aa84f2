"""The reader's one question to the time words: when does this clause take effect?"""

from datetime import datetime

from novaberg.domain.periods import Period
from novaberg.domain.timewords import Lean, find_times


def stated_time(clause: str, said_at: datetime, *, ahead: bool) -> Period | None:
    """The last time named, so that "moved from the 14th to the 20th" gives the 20th."""
    found = find_times(clause, said_at, lean=Lean.FUTURE if ahead else Lean.PAST)
    return found[-1].period if found else None
