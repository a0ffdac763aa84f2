"""Checks the hash chain. It needs no key, so it holds after an erasure too."""

from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from eventsourcing.persistence import Notification

from novaberg.domain.errors import LogDamagedError
from novaberg.eventstore.database import outages_as_unavailable
from novaberg.eventstore.format import FIRST_SEAL, SEAL_BYTES, Seal, read_seal
from novaberg.eventstore.recorder import SealingRecorder

EVENTS_PER_READ = 2000


@dataclass(frozen=True, slots=True)
class Verification:
    """`events` and `head` describe the part of the log that is intact."""

    ok: bool
    events: int
    head: str
    broken_at: int | None = None
    detail: str | None = None


def verify(recorder: SealingRecorder, earlier_head: str | None = None) -> Verification:
    seal, count = FIRST_SEAL, 0
    found = earlier_head in (None, seal.link.hex())
    for stored in _everything(recorder):
        following = _following(seal, stored)
        if following is None:
            detail = (
                f"The chain breaks at position {stored.id}: that event was altered or moved, or "
                "one before it is missing. Restore the log from a backup."
            )
            return Verification(False, count, seal.link.hex(), stored.id, detail)
        seal, count = following, count + 1
        found = found or seal.link.hex() == earlier_head
    if not found:
        detail = (
            "The given head is not in the chain: the log was cut off or rewritten since, or the "
            "head belongs to another instance. Compare it with a backup."
        )
        return Verification(False, count, seal.link.hex(), detail=detail)
    return Verification(True, count, seal.link.hex())


def _following(previous: Seal, stored: Notification) -> Seal | None:
    assert isinstance(stored.originator_id, UUID)
    try:
        seal = read_seal(stored.state)
        expected = previous.next(
            seal.recorded_at,
            stored.originator_id,
            stored.originator_version,
            stored.topic,
            stored.state[SEAL_BYTES:],
        )
    except (LogDamagedError, OverflowError):
        return None
    return seal if seal == expected else None


def _everything(recorder: SealingRecorder) -> Iterator[Notification]:
    after = None
    with outages_as_unavailable():
        while page := recorder.select_notifications(
            after, EVENTS_PER_READ, inclusive_of_start=False
        ):
            yield from page
            after = page[-1].id
