"""How a turn ended, from its stream in the log."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from novaberg.domain.events.conversation import MessageSaid, TurnAnswered, TurnEnded
from novaberg.eventstore.log import EventLog


@dataclass(frozen=True, slots=True)
class EndedTurn:
    """`reply` is None after a failure, and once the reply has been forgotten."""

    id: UUID
    ending: TurnEnded
    reply: str | None
    position: int
    known_at: datetime


def ended_turn(log: EventLog, pair_ref: UUID, turn_id: UUID) -> EndedTurn | None:
    for event in log.load([turn_id]):
        ending = event.payload
        if event.pair_ref != pair_ref or not isinstance(ending, TurnEnded):
            continue
        for said in log.load([ending.reply_id]) if isinstance(ending, TurnAnswered) else ():
            if isinstance(said.payload, MessageSaid):
                return EndedTurn(turn_id, ending, said.payload.text, said.position, event.known_at)
        return EndedTurn(turn_id, ending, None, event.position, event.known_at)
    return None
