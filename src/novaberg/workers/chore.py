"""The shape of all work that a worker does."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from novaberg.bootstrap import Backend
from novaberg.domain.identity import Pair
from novaberg.ollama.connectors import Role

# `code` is for work without a chat model, which must not wait behind one. `cpu` workers serve it.
Queue = Literal["gpu", "cpu", "code"]
INGESTION = "ingestion"
TURN = "answer"
DELIVERY = "deliver"


@dataclass(frozen=True)
class Chore:
    """Work that a pair is owed, done by one worker at a time.

    `owed` derives from the tables which pairs wait for it, so a lost queue message loses nothing.
    `step` does a bounded piece and returns False if there was nothing to do. It can be cut off at
    any point and run again. `after` names the chores whose steps may give it work, or INGESTION.
    Unless it `applies` to the connector in use, nobody waits for it, and it is not run.
    """

    name: str
    queue: Queue
    owed: Callable[[Backend], Collection[UUID]]
    step: Callable[[Backend, Pair], bool]
    after: tuple[str, ...] = ()
    applies: Callable[[Backend], bool] = lambda backend: True

    def waiting(self, backend: Backend) -> Collection[UUID]:
        return self.owed(backend) if self.applies(backend) else ()


def has_analysis_model(backend: Backend) -> bool:
    return backend.gateway.has(Role.ANALYSIS)
