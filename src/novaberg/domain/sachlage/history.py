"""A property's values over time: a pure function of what was stated."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from novaberg.domain.events.sachlage import Known
from novaberg.domain.facts.names import value_key


@dataclass(slots=True, kw_only=True)
class Held:
    """One stretch in which a property has one value. `id` is the event that opens it."""

    id: UUID
    object: str
    known: Known
    message_id: UUID
    valid_from: datetime
    valid_to: datetime | None = None
    confirmations: int = 0


def history(stated: Iterable[Held]) -> list[Held]:
    """`stated` is in the order in which it was said, and so is the result."""
    stretches: list[Held] = []
    active: dict[tuple[str, str], Held] = {}
    for one in stated:
        key = value_key(one.object), value_key(one.known.property)
        before = active.get(key)
        if before and value_key(before.known.value) == value_key(one.known.value):
            before.confirmations += 1
            continue
        if before:
            before.valid_to = one.valid_from
        active[key] = one
        stretches.append(one)
    return stretches
