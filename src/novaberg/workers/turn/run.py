"""Runs one turn for a pair: takes the bundle, goes through the stages, records the ending."""

import time
from dataclasses import replace

from novaberg.bootstrap import Backend
from novaberg.commands.messages import message_draft
from novaberg.commands.turns import end_turn
from novaberg.domain.events.conversation import MessageSaid, StageRun, TurnAnswered, TurnFailed
from novaberg.domain.events.envelope import SYSTEM
from novaberg.domain.identity import Pair, storable
from novaberg.domain.session import bundle_size, language_of
from novaberg.eventstore.log import ErasedMeanwhileError
from novaberg.eventstore.recorder import AlreadyRecordedError
from novaberg.ollama.connectors import Role
from novaberg.ollama.errors import ModelError
from novaberg.projections.owed import Work
from novaberg.readmodels import messages
from novaberg.readmodels.session import window
from novaberg.workers.calls import Blocks
from novaberg.workers.chore import TURN, Chore
from novaberg.workers.faults import report
from novaberg.workers.turn.stages import STAGES, Stage
from novaberg.workers.turn.state import Turn

MAX_BUNDLE = 50
MESSAGE_IS_KEPT = "Your message is kept; to get a reply, send a new one."


def _step(backend: Backend, pair: Pair) -> bool:
    if backend.choice.loading():
        return False  # Left over from before a restart. It stays owed until the model is there.
    waiting = messages.owed(backend.view(pair), Work.REPLY, MAX_BUNDLE)
    if not waiting:
        return False
    turn = _begin(backend, pair, waiting[: bundle_size([one.said_at for one in waiting])])
    try:
        for stage in STAGES:
            _run(stage, turn)
        _release(turn)
    except (ErasedMeanwhileError, AlreadyRecordedError):
        raise
    except Exception as error:
        code = error.code if isinstance(error, ModelError) else "internal"
        _fail(turn, code, f"{report(f'Turn {turn.id}', error)} {MESSAGE_IS_KEPT}")
    return True


def _begin(backend: Backend, pair: Pair, bundle: list[messages.Message]) -> Turn:
    preferences = backend.preferences(pair.user)
    now = backend.clock().astimezone(preferences.zone)
    session = window(backend.view(pair), now)
    # Messages of later turns are in the window already, but not yet part of the talk.
    before = [
        entry
        for entry in session.entries
        if entry.role == "assistant" or entry.position < bundle[0].position
    ]
    written = [entry.text for entry in (*before, *bundle) if entry.role == "user"]
    language = language_of(preferences.language, written)
    return Turn(
        backend=backend,
        pair=pair,
        id=pair.derive_id("turn", bundle[0].id),
        messages=bundle,
        now=now,
        language=language,
        blocks=Blocks(backend, Role.CHAT, language),
        session=replace(session, entries=before),
    )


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
    )
    reply = message_draft(turn.pair, said, SYSTEM, turn_id=turn.id, sources=answered)
    ending = TurnAnswered(
        message_ids=answered,
        mode=turn.mode,
        started_at=turn.now,
        stages=tuple(turn.stages),
        reply_id=reply.id,
        recalled=turn.recalled,
        facts=turn.shown_facts,
        calls=tuple(turn.calls),
    )
    position = end_turn(turn.backend, turn.pair, turn.id, ending, [reply, *turn.drafts])
    turn.tell("reply", reply=said.text, origin=ending.origin, position=position)


def _fail(turn: Turn, code: str, detail: str) -> None:
    ending = TurnFailed(
        message_ids=tuple(message.id for message in turn.messages),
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
