"""How an import tells how far it has come."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Show = Callable[[int, int], None]
# Takes a label, and gives what is told how much is done of how much.
Showing = Callable[[str], AbstractContextManager[Show]]


def silently(_label: str) -> AbstractContextManager[Show]:
    return nullcontext(lambda _done, _total: None)
