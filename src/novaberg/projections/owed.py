"""The work that the log still asks for. Queue messages are only reminders of these rows."""

from enum import StrEnum
from uuid import UUID

from novaberg.domain.events.conversation import MessageSaid, TurnAnswered, TurnEnded, TurnFailed
from novaberg.domain.events.envelope import Event
from novaberg.domain.events.knowledge import MessageRead
from novaberg.projections.projection import Projection, Rows, Table


class Work(StrEnum):
    REPLY = "reply"
    # These two are also the kinds of the readings that settle them.
    RULES = "rules"
    MODEL = "model"


OWED = Table(
    "owed",
    "work text NOT NULL, message_id uuid NOT NULL, PRIMARY KEY (message_id, work)",
    ["(pair_ref, work, position)"],
)


def _said(rows: Rows, event: Event, said: MessageSaid) -> None:
    if said.role == "user":
        rows.insert(OWED, event, work=Work.RULES, message_id=event.id)
        if said.channel == "chat":
            rows.insert(OWED, event, work=Work.REPLY, message_id=event.id)
            rows.insert(OWED, event, work=Work.MODEL, message_id=event.id)


def _turn_ended(rows: Rows, event: Event, ended: TurnEnded) -> None:
    for message_id in ended.message_ids:
        _done(rows, Work.REPLY, message_id)


def _read(rows: Rows, event: Event, read: MessageRead) -> None:
    _done(rows, read.kind, read.message_id)


def _done(rows: Rows, work: str, message_id: UUID) -> None:
    rows.delete(OWED, "message_id = %s AND work = %s", [message_id, work])


PROJECTION = Projection(
    "owed",
    1,
    [OWED],
    {MessageSaid: _said, TurnAnswered: _turn_ended, TurnFailed: _turn_ended, MessageRead: _read},
)
