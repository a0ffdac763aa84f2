"""Readings in a form that is short enough to write in a test."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from novaberg.domain.facts.proposals import Claim, Me, Mention, Named, Reading, Related, Stance
from novaberg.domain.reader import read

SAID_AT = datetime(2026, 10, 17, 12, tzinfo=ZoneInfo("Europe/Berlin"))


def reading(text: str, earlier: Sequence[str] = ()) -> Reading:
    return read(text, SAID_AT, earlier=earlier)


def claims(text: str, earlier: Sequence[str] = ()) -> str:
    return "; ".join(map(_describe, reading(text, earlier).claims))


def events(text: str) -> str:
    return "; ".join(
        f"{_label(event.person)} {event.kind} {event.when.start.date()}"
        for event in reading(text).life_events
    )


def _describe(claim: Claim) -> str:
    parts = [_label(claim.subject), claim.relation, _label(claim.object)]
    if claim.stance is not Stance.HOLDS:
        parts.append(claim.stance)
    if claim.when:
        parts.append(str(claim.when.start.date()))
    return " ".join(parts)


def _label(part: Mention | str | None) -> str:
    match part:
        case Me():
            return "ME"
        case Named(name):
            return name
        case Related(owner, relation):
            return f"{_label(owner)}.{relation}"
    return part or "*"
