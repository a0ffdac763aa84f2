"""What goes into the recall index and what comes out."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal, Self

from novaberg.ollama.embedder import Vectors


@dataclass(frozen=True, slots=True)
class IndexedMessage:
    """`conversation` is None in the live chat. "Yesterday" is read in the zone of `said_at`."""

    text: str
    role: Literal["user", "assistant"]
    speaker: str | None
    conversation: str | None
    said_at: datetime
    recorded_at: datetime


@dataclass(frozen=True, slots=True)
class Question:
    """`asked_at` is in the user's zone. `embed` is called at most once; None skips meaning."""

    text: str
    asked_at: datetime
    embed: Callable[[str], Vectors] | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    """Scores compare within one search only. `why` is never empty."""

    row: int
    score: float
    why: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Signals:
    """A switch for each kind of evidence, so that a benchmark can tell what each is worth."""

    keywords: bool = True
    meaning: bool = True
    related_words: bool = True
    neighbours: bool = True
    topic: bool = True
    speaker: bool = True
    dates: bool = True
    answer_kind: bool = True
    substance: bool = True

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def only(cls, *names: str) -> Self:
        """`only("keywords")` ranks by stemmed BM25, `only("meaning")` by cosine."""
        return cls(**dict.fromkeys(cls.names(), False) | dict.fromkeys(names, True))
