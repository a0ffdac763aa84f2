"""From the views' scores to votes, and from votes to a verdict."""

from collections.abc import Sequence
from enum import IntEnum

# The scores at which a view warns, and rejects.
VIEW_LIMITS = (0.7, 0.9)
DIRECTIVE_LIMITS = (0.5, 0.7)
VOTES_THAT_DECIDE = 2


class Vote(IntEnum):
    OK = 0
    WARN = 1
    REJECT = 2

    def __str__(self) -> str:
        return self.name.lower()


def vote(score: float, limits: tuple[float, float] = VIEW_LIMITS) -> Vote:
    return Vote(sum(score >= limit for limit in limits))


def verdict(votes: Sequence[Vote], directive: Vote, *, has_findings: bool) -> Vote:
    """`votes` has one for each view. The legal one is the worse of its own and `directive`."""
    if votes.count(Vote.REJECT) >= VOTES_THAT_DECIDE:
        return Vote.REJECT
    doubted = sum(one is not Vote.OK for one in votes) >= VOTES_THAT_DECIDE
    return Vote.WARN if doubted or directive is Vote.REJECT or has_findings else Vote.OK
