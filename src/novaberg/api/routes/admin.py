"""Running an instance: settling, the state of the projections, and erasing a user."""

import asyncio
import time
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from novaberg.api.access import Caller, Calling
from novaberg.api.fields import Recorded
from novaberg.commands.people import erase
from novaberg.domain.errors import UnavailableError
from novaberg.workers.chores import CHORES

router = APIRouter(tags=["admin"], prefix="/admin")

DEFAULT_SETTLE_S = 3600.0
FIRST_POLL_S = 0.01
LAST_POLL_S = 0.25
# A chore that keeps failing, or has no worker, for this long will not settle by waiting.
PATIENCE_S = 20.0


class ProjectionOut(BaseModel):
    name: str
    version: int
    position: int
    lag: int
    problem: str | None


class ProjectionsOut(BaseModel):
    projections: list[ProjectionOut]


@router.post("/settle")
async def settle(
    caller: Calling, timeout: Annotated[float, Query(gt=0, le=86_400)] = DEFAULT_SETTLE_S
) -> Recorded:
    """Return once queued work is done and the projections are current."""
    started = unhindered = time.monotonic()
    pause = FIRST_POLL_S
    while True:
        position, waiting = await run_in_threadpool(_unsettled, caller)
        if not waiting:
            return Recorded(position=position)
        now = time.monotonic()
        hindrance = next(filter(None, waiting.values()), None)
        unhindered = unhindered if hindrance else now
        if now - unhindered > PATIENCE_S or now - started > timeout:
            remedy = hindrance or "Call again to wait longer."
            raise UnavailableError(f"Work is still owed: {', '.join(waiting)}. {remedy}")
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, LAST_POLL_S)


@router.get("/projections")
def projections(caller: Calling) -> ProjectionsOut:
    statuses = caller.backend.projections.statuses()
    return ProjectionsOut(projections=[ProjectionOut(**asdict(status)) for status in statuses])


@router.delete("/users/{user_id}")
def erase_user(user_id: str, caller: Calling) -> Recorded:
    """Erase the user, with all their characters, for good. The id can be used afresh."""
    position = erase(caller.backend, user_id, caller.actor)
    caller.backend.drop_erased()
    return Recorded(position=position)


def _unsettled(caller: Caller) -> tuple[int, dict[str, str | None]]:
    """The chores that are owed, each with what keeps it from being done, if anything does."""
    backend, queues = caller.backend, caller.queues
    while True:
        head = backend.log.recorder.head()
        backend.projections.catch_up(*backend.projections.projections)
        waiting: dict[str, str | None] = {}
        for chore in CHORES.values():
            if owed := chore.owed(backend):
                queues.send(chore.name, next(iter(owed)))
                waiting[chore.name] = queues.missing_worker(chore.queue) or queues.problem(
                    chore.name
                )
        for queue in sorted({chore.queue for chore in CHORES.values()}):
            if queues.length(queue) and not queues.missing_worker(queue):
                waiting[f"the {queue} queue"] = None
        # A chore that ended while we looked may have left work for one that we had passed.
        if waiting or backend.log.recorder.head() == head:
            return head, waiting
