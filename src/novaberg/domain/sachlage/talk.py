"""The messages that an update is shown, and the words that tell something in them."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from novaberg.domain.events.envelope import Observer
from novaberg.domain.text.words import content_words, split_words


@dataclass(frozen=True, slots=True)
class Said:
    """A message as the model saw it. `new` ones came after the previous picture."""

    id: UUID
    role: Observer
    text: str
    new: bool


def telling_words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in content_words(split_words(text), None)}
