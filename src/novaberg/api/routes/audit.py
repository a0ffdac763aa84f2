"""What an auditor asks: which facts, how a reply came about, and whether the log is intact."""

from dataclasses import asdict
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, Field

from novaberg.api.access import Calling, Reading
from novaberg.api.fields import DEFAULT_PAGE, After, Limit, bad_cursor
from novaberg.api.shapes import FactOut, facts_out
from novaberg.domain.errors import NotFoundError
from novaberg.domain.events.conversation import ModelCall, StageRun, TurnAnswered, TurnFailed
from novaberg.domain.facts.names import ME
from novaberg.eventstore.chain import verify
from novaberg.readmodels.fakten import Fakten
from novaberg.readmodels.mappe import page_of_facts
from novaberg.readmodels.messages import public_ids
from novaberg.readmodels.turns import ended_turn

router = APIRouter(tags=["audit"])


class FactsOut(BaseModel):
    facts: list[FactOut]
    next: str | None


class CallOut(ModelCall):
    trace: dict[str, Any] | None = Field(description="prompt and output, until erased or expired")


class TurnOut(BaseModel):
    turn_id: UUID
    outcome: Literal["reply", "failure"]
    message_ids: list[str]
    mode: str
    started_at: datetime
    stages: list[StageRun]
    reply: str | None
    detail: str | None = None
    recalled: list[str] = []
    fact_ids: list[UUID] = []
    calls: list[CallOut] = []


class Verified(BaseModel):
    ok: bool
    events: int
    head: str
    broken_at: int | None
    detail: str | None


@router.get("/audit/verify")
def verify_log(caller: Calling, head: str | None = None) -> Verified:
    """Walk the hash chain. Keep `head`: given later, it proves that nothing was cut off."""
    return Verified(**asdict(verify(caller.backend.log.recorder, head)))


@router.get("/audit/{user_id}/facts")
def all_facts(
    read: Reading, as_of: str | None = None, limit: Limit = DEFAULT_PAGE, after: After = None
) -> FactsOut:
    """Every fact of the pair, each with its status at `as_of`."""
    reader = read.open_knowledge()
    fakten = Fakten(reader.view)
    facts, following = page_of_facts(fakten, _place(after), limit)
    return FactsOut(
        facts=facts_out(reader, fakten, facts, reader.instant("as_of", as_of, reader.now)),
        next=f"{following[0]}:{following[1]}" if following else None,
    )


@router.get("/audit/{user_id}/turns/{turn_id}")
def turn(read: Reading, turn_id: UUID) -> TurnOut:
    """How a reply came about: each stage, what was recalled, and the exact prompt."""
    reader = read.open("messages")
    ended = ended_turn(reader.backend.log, reader.view.pair_ref, turn_id)
    if ended is None or reader.pair is None:
        raise NotFoundError("This pair has no such turn. Take turn_id from a chat answer.")
    ending = ended.ending
    recalled = ending.recalled if isinstance(ending, TurnAnswered) else ()
    ids = public_ids(reader.view, [*ending.message_ids, *recalled])
    shown = TurnOut(
        turn_id=turn_id,
        outcome="failure" if isinstance(ending, TurnFailed) else "reply",
        message_ids=[ids[one] for one in ending.message_ids if one in ids],
        mode=ending.mode,
        started_at=reader.local(ending.started_at),
        stages=list(ending.stages),
        reply=ended.reply,
        detail=ending.detail if isinstance(ending, TurnFailed) else None,
        recalled=[ids[one] for one in recalled if one in ids],
    )
    if isinstance(ending, TurnAnswered):
        shown.fact_ids = list(ending.facts)
        shown.calls = [
            CallOut(
                **dict(call), trace=reader.backend.traces.get(reader.pair.user, call.trace_hash)
            )
            for call in ending.calls
        ]
    return shown


def _place(after: str | None) -> tuple[UUID, int]:
    if after is None:
        return ME, 0
    subject, _, skipped = after.partition(":")
    try:
        return UUID(subject), abs(int(skipped))
    except ValueError:
        raise bad_cursor() from None
