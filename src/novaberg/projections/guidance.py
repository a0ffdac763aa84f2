"""Directives and identity statements, with every wording that they have had."""

from novaberg.domain.events.envelope import Event
from novaberg.domain.events.guidance import GuidanceActiveSet, GuidanceWritten
from novaberg.projections.projection import Projection, Rows, Table

# A row sets either the wording or `active`.
GUIDANCE = Table(
    "guidance",
    "guidance_id uuid NOT NULL, kind text, text text, context text, active bool",
    ["(pair_ref, position)"],
)


def _recorded(rows: Rows, event: Event, change: GuidanceWritten | GuidanceActiveSet) -> None:
    rows.insert(GUIDANCE, event, **change.model_dump())


PROJECTION = Projection(
    "guidance", 1, [GUIDANCE], {GuidanceWritten: _recorded, GuidanceActiveSet: _recorded}
)
