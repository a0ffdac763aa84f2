"""Who said the words that a reading rests on, and when."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from novaberg.domain.events.knowledge import Evidence
from novaberg.domain.text.language import Language


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """Where a reading comes from. `said_at` is in the person's zone.

    `bindings` settle which entity a name means, as after a clarification. `dropped` are the
    chains, by person and kind, of this message's life events that were cancelled or withdrawn.
    """

    reader: str
    said_at: datetime
    message_id: UUID | None = None
    language: Language = "en"
    bindings: Mapping[str, UUID] = field(default_factory=dict)
    dropped: Mapping[tuple[UUID, str], UUID] = field(default_factory=dict)

    def evidence(self, quote: str, *, world: bool = False) -> Evidence:
        return Evidence(
            reader=self.reader, message_id=self.message_id, quote=quote or None, world=world
        )
