"""The one call in which a model splits, rates, labels and condenses a message."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from novaberg.bootstrap import Backend
from novaberg.commands.living_rating import Rating
from novaberg.domain.identity import Pair
from novaberg.domain.living.proposal import NotVerbatimError, Salience, vetted
from novaberg.domain.session import language_of
from novaberg.ollama.connectors import Role
from novaberg.ollama.errors import GaveWayError, ModelError
from novaberg.ollama.gateway import ChatMessage
from novaberg.ollama.tokens import estimate_tokens
from novaberg.workers.calls import Blocks, a_turn_waits, quoted, traced

TEMPERATURE = 0.05
# The model has to copy the message out, so a long one costs minutes.
MAX_CHARACTERS = 4000
# The answer holds the words, their condensed form, and the labels of each segment.
ANSWER_TOKENS_PER_TOKEN = 3
MIN_ANSWER_TOKENS = 500


def rate_by_model(
    backend: Backend, pair: Pair, stand_in: Rating, speakers: Collection[str]
) -> Rating:
    """Where the model fails, the rules' rating counts, with the reason."""
    message = stand_in.message
    if len(message.text) > MAX_CHARACTERS:
        return replace(stand_in, fallback="too_long")
    language = language_of(backend.preferences(pair.user).language, [message.text])
    blocks = Blocks(backend, Role.ANALYSIS, language)
    prompt = [
        ChatMessage("system", blocks("salience", scale=blocks(f"salience_{message.role}"))),
        ChatMessage("user", quoted(message.text)),
    ]
    try:
        answer = backend.gateway.structured(
            Role.ANALYSIS,
            prompt,
            Salience,
            caller="salience",
            turn_id=stand_in.turn_id,
            temperature=TEMPERATURE,
            max_tokens=MIN_ANSWER_TOKENS + ANSWER_TOKENS_PER_TOKEN * estimate_tokens(message.text),
            give_way=partial(a_turn_waits, backend),
        )
    except GaveWayError:
        raise
    except ModelError as error:
        return replace(stand_in, fallback=error.code)
    call = traced(backend, pair, Role.ANALYSIS, blocks, prompt, answer.completion, [message.id])
    try:
        appraisals = vetted(answer.value, message.text, message.role, speakers)
    except NotVerbatimError:
        return replace(stand_in, call=call, fallback="not_verbatim")
    rater = f"{call.model}#{call.prompt_hash}"
    return replace(stand_in, rater=rater, appraisals=appraisals, call=call)
