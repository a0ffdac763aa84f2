"""What operators do to the whole instance: long jobs, and the choice of an embedder."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from novaberg.domain.events.envelope import Payload
from novaberg.domain.living.thresholds import Thresholds
from novaberg.domain.values import Value

JobOutcome = Literal["done", "failed", "cancelled"]
JobResult = dict[str, int | str]


class Rebuild(Value):
    kind: Literal["rebuild"] = "rebuild"
    projections: tuple[str, ...]


class Reembed(Value):
    """`setting` is what NOVABERG_EMBEDDER said when this was asked for."""

    kind: Literal["reembed"] = "reembed"
    embedder: str
    setting: str


class Reinterpret(Value):
    kind: Literal["reinterpret"] = "reinterpret"
    user_ref: UUID | None = None
    dry_run: bool = False
    rules_only: bool = False


class Backup(Value):
    kind: Literal["backup"] = "backup"
    scheduled: bool = False


Order = Annotated[Rebuild | Reembed | Reinterpret | Backup, Field(discriminator="kind")]


class JobStarted(Payload):
    """The event's id is the job's, and that of its stream."""

    event_name = "job.started"

    order: Order


class JobEnded(Payload):
    """Always the stream's second event, so a job cannot be both done and cancelled."""

    event_name = "job.ended"

    outcome: JobOutcome
    done: int
    total: int
    detail: str | None = None
    result: JobResult = Field(default_factory=dict)


class EmbedderAdmitted(Payload):
    """Vectors may be stored under `identity` for as long as the model still gives this `probe`.

    `weights` is its name with the digest of its files.
    """

    event_name = "embedder.admitted"

    name: str
    weights: str
    identity: str
    probe: tuple[float, ...]
    thresholds: Thresholds


class EmbedderChosen(Payload):
    """It serves from now on. `setting` tells a later change of NOVABERG_EMBEDDER from none."""

    event_name = "embedder.chosen"

    identity: str
    setting: str
