"""The stages of a turn, in order. Only the last one calls a chat model."""

from collections.abc import Callable
from dataclasses import dataclass

from novaberg.commands.reading import read_by_rules
from novaberg.workers.turn.associations import associate
from novaberg.workers.turn.context import gather_context
from novaberg.workers.turn.responder import respond
from novaberg.workers.turn.sachlage import picture
from novaberg.workers.turn.state import Turn


@dataclass(frozen=True)
class Stage:
    """`run` returns a note for the record, which must not quote the talk.

    Where a stage is not `essential`, its failure is recorded and the turn goes on.
    """

    name: str
    run: Callable[[Turn], str | None]
    essential: bool = False


def _read_facts(turn: Turn) -> str:
    telling = read_by_rules(
        turn.backend, turn.pair, turn.messages, turn_id=turn.id, only_if_telling=True
    )
    return f"{telling} of {len(turn.messages)} messages stated something"


STAGES = (
    Stage("facts", _read_facts),
    Stage("context", gather_context, essential=True),
    Stage("sachlage", picture),
    Stage("associations", associate),
    Stage("responder", respond, essential=True),
)
