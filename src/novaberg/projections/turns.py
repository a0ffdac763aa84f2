"""Which turn ended each message of the chat."""

from novaberg.domain.events.conversation import TurnAnswered, TurnEnded, TurnFailed
from novaberg.domain.events.envelope import Event
from novaberg.projections.projection import Projection, Rows, Table

TURN_MESSAGES = Table(
    "turn_messages", "message_id uuid PRIMARY KEY, turn_id uuid NOT NULL", ["(pair_ref, position)"]
)


def _ended(rows: Rows, event: Event, ended: TurnEnded) -> None:
    for message_id in ended.message_ids:
        rows.insert(TURN_MESSAGES, event, message_id=message_id, turn_id=event.turn_id)


PROJECTION = Projection("turns", 1, [TURN_MESSAGES], {TurnAnswered: _ended, TurnFailed: _ended})
