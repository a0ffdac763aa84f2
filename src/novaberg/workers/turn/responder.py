"""The responder stage: the turn's one call before the first token."""

from novaberg.ollama.connectors import Role
from novaberg.ollama.errors import BadOutputError
from novaberg.ollama.gateway import Completion
from novaberg.workers.calls import traced
from novaberg.workers.turn.options import reply_tokens, sampling
from novaberg.workers.turn.prompt import build_prompt
from novaberg.workers.turn.state import Turn


def respond(turn: Turn) -> str | None:
    prompt = build_prompt(turn)

    def call() -> Completion:
        return turn.backend.gateway.complete(
            Role.CHAT,
            prompt.messages,
            on_token=lambda token: turn.tell("token", text=token),
            max_tokens=reply_tokens(turn.backend.gateway, turn.options),
            sampling=sampling(turn.options),
            caller="responder",
            turn_id=turn.id,
        )

    note = None
    try:
        completion = call()
    except BadOutputError:
        completion, note = call(), "the first reply was empty"
    turn.reply, turn.recalled, turn.shown_facts = completion.text, prompt.recalled, prompt.facts
    turn.cut_off = completion.finish_reason == "length"
    turn.calls.append(
        traced(
            turn.backend,
            turn.pair,
            Role.CHAT,
            turn.blocks,
            prompt.messages,
            completion,
            prompt.sources,
        )
    )
    return note
