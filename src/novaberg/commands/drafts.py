"""The ways in which the character's own events are keyed."""

from uuid import UUID, uuid4

from novaberg.domain.events.envelope import SYSTEM, Draft, Observer, Payload


def under_key(payload: Payload, key_id: UUID) -> Draft:
    """For what goes with one other event."""
    return Draft(payload=payload, key_id=key_id, observer="assistant")


def bookkeeping(payload: Payload, actor: str = SYSTEM) -> Draft:
    """For events that hold only ids and numbers."""
    return Draft(payload=payload, key_id=None, observer="assistant", actor=actor)


def with_own_key(
    payload: Payload,
    sources: tuple[UUID, ...],
    observer: Observer = "assistant",
    actor: str = SYSTEM,
) -> Draft:
    """For words that are drawn from several events, and go with any of them."""
    event_id = uuid4()
    return Draft(
        payload=payload,
        id=event_id,
        key_id=event_id,
        observer=observer,
        sources=sources,
        actor=actor,
    )
