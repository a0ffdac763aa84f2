"""What was said around a match."""

from dataclasses import dataclass
from datetime import datetime

from novaberg.domain.reader.clauses import Clause
from novaberg.domain.reader.tokens import Token


@dataclass(frozen=True, slots=True)
class Setting:
    """The surroundings of a match."""

    text: str
    said_at: datetime
    clause: Clause
    quote: str
    message_cues: frozenset[str]
    said_before: list[Token]
    hedged: bool  # the sentence has a condition or a doubt somewhere

    @property
    def corrects(self) -> bool:
        """Whether the message says that something was got wrong."""
        return "error" in self.message_cues

    def has(self, *tags: str) -> bool:
        return any(token.has(*tags) for token in self.clause.tokens)
