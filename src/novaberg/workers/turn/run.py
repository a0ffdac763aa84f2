"""Runs one turn for a pair: takes the bundle, goes through the stages, records the ending."""

import time
from itertools import takewhile
from uuid import UUID

from novaberg.bootstrap import Backend
from novaberg.commands.messages import message_draft
from novaberg.commands.turns import end_turn
from novaberg.domain.events.conversation import (
    MessageSaid,
    ReplyRequested,
    StageRun,
    TurnAnswered,
    TurnFailed,
)
from novaberg.domain.events.envelope import SYSTEM
from novaberg.domain.identity import Pair, storable
from novaberg.domain.session import bundle_size
from novaberg.eventstore.log import ErasedMeanwhileError
from novaberg.eventstore.recorder import AlreadyRecordedError
from novaberg.ollama.errors import ModelError
from novaberg.projections.owed import Work
from novaberg.readmodels import messages, requests
from novaberg.workers.chore import TURN, Chore
from novaberg.workers.faults import report
from novaberg.workers.live import about_reply
from novaberg.workers.turn.opening import Request, begin
from novaberg.workers.turn.stages import STAGES, Stage
from novaberg.workers.turn.state import Turn

MAX_BUNDLE = 50
MESSAGE_IS_KEPT = "Your message is kept; to get a reply, send a new one."


def _step(backend: Backend, pair: Pair) -> bool:
    if backend.choice.loading():
        return False  # Left over from before a restart. It stays owed until the model is there.
    waiting = requests.waiting(backend.view(pair), MAX_BUNDLE)
    if not waiting:
        return False
    request = _request(backend, waiting[0].request_id)
    turn = begin(backend, pair, _bundle(waiting), request)
    try:
        for stage in STAGES:
            _run(stage, turn)
        _release(turn)
    except (ErasedMeanwhileError, AlreadyRecordedError):
        raise
    except Exception as error:
        code = error.code if isinstance(error, ModelError) else "internal"
        _fail(turn, code, f"{report(f'Turn {turn.id}', error)} {MESSAGE_IS_KEPT}")
    if request and request.asked.brief_hash:
        backend.traces.drop(request.asked.brief_hash)
    return True


def _request(backend: Backend, request_id: UUID | None) -> Request | None:
    if request_id is None:
        return None
    for event in backend.log.load([request_id]):
        if isinstance(event.payload, ReplyRequested):
            return Request(request_id, event.payload)
    raise ErasedMeanwhileError


def _bundle(waiting: list[requests.Waiting]) -> list[messages.Message]:
    """A front end's message gets a reply of its own: the next may be from another chat."""
    plain = [one.message for one in takewhile(lambda one: not one.request_id, waiting)]
    return plain[: bundle_size([one.said_at for one in plain])] or [waiting[0].message]


def _run(stage: Stage, turn: Turn) -> None:
    turn.tell("stage", stage=stage.name)
    started = time.perf_counter()

    def elapsed_ms() -> float:
        return round((time.perf_counter() - started) * 1000, 1)

    try:
        note = stage.run(turn)
    except Exception as error:
        note = type(error).__name__ if stage.essential else report(f"Stage {stage.name}", error)
        turn.stages.append(StageRun(stage=stage.name, outcome="failed", ms=elapsed_ms(), note=note))
        if stage.essential:
            raise
    else:
        turn.stages.append(StageRun(stage=stage.name, outcome="done", ms=elapsed_ms(), note=note))


def _release(turn: Turn) -> None:
    answered = tuple(message.id for message in turn.messages)
    said = MessageSaid(
        role="assistant",
        text=storable(turn.reply),
        said_at=turn.backend.clock().astimezone(turn.now.tzinfo),
        zone=str(turn.now.tzinfo),
        channel="chat",
        conversation=turn.messages[-1].conversation,
    )
    reply = message_draft(turn.pair, said, SYSTEM, turn_id=turn.id, sources=answered)
    ending = TurnAnswered(
        message_ids=answered,
        again_for=turn.again_for,
        mode=turn.mode,
        started_at=turn.now,
        stages=tuple(turn.stages),
        reply_id=reply.id,
        supersedes=tuple(earlier.id for earlier in turn.supersedes),
        cut_off=turn.cut_off,
        recalled=turn.recalled,
        facts=turn.shown_facts,
        calls=tuple(turn.calls),
    )
    position = end_turn(turn.backend, turn.pair, turn.id, ending, [reply, *turn.drafts])
    turn.tell("reply", reply=said.text, position=position, **about_reply(ending))


def _fail(turn: Turn, code: str, detail: str) -> None:
    ending = TurnFailed(
        message_ids=tuple(message.id for message in turn.messages),
        again_for=turn.again_for,
        mode=turn.mode,
        started_at=turn.now,
        stages=tuple(turn.stages),
        code=code,
        detail=detail,
    )
    position = end_turn(turn.backend, turn.pair, turn.id, ending)
    turn.tell("failure", code=code, detail=detail, position=position)


ANSWER = Chore(
    TURN,
    "gpu",
    lambda backend: messages.pairs_owed(backend.database, Work.REPLY),
    _step,
)
