"""The names and relatives that a message mentions."""

import re
from dataclasses import dataclass

from novaberg.domain.facts.names import MAX_NAME_CHARACTERS, ME_NAME, name_key
from novaberg.domain.facts.proposals import Me
from novaberg.domain.reader import names_in
from novaberg.domain.reader.message import parse

# A pasted page is searched at its start and at its end.
EDGE_CHARACTERS = 400
MAX_MENTIONS = 12

_POSSESSIVE = re.compile(r"\b(my|our|mein\w*|unser\w*)\b", re.IGNORECASE)
_GENITIVE = re.compile(r"['’]s?$")
_CAPITALISED = re.compile(r"(?<![\w'’-])[^\W\d_a-zäöü][\w-]+")


@dataclass(frozen=True, slots=True)
class Mentioned:
    """`role` is what it is to the person. Unless `is_name`, `text` is a phrase for that role."""

    text: str
    role: str | None = None
    is_name: bool = True

    @property
    def key(self) -> str:
        return mention_key(self.text, None if self.is_name else self.role)


def mention_key(name: str, relation: str | None) -> str:
    """Equal for "my sister" and "meine Schwester", and for all spellings of a name."""
    return f"{ME_NAME}/{relation}" if relation else name_key(name)


def edges(text: str) -> str:
    if len(text) <= 2 * EDGE_CHARACTERS:
        return text
    return f"{text[:EDGE_CHARACTERS]}\n{text[-EDGE_CHARACTERS:]}"


def mentions_in(text: str) -> list[Mentioned]:
    """In the order in which they first occur."""
    found = {name_key(name): Mentioned(name) for name in names_in(text)}
    if _POSSESSIVE.search(text):
        for token in (token for sentence in parse(text) for token in sentence.tokens):
            one = token.referent
            if one and one.relation and one.owner and one.owner.mention() == Me():
                words = one.name or _GENITIVE.sub("", token.text)
                relative = Mentioned(words, one.relation, is_name=bool(one.name))
                if not one.plural:
                    found[relative.key] = relative
    usable = (one for one in found.values() if len(one.text) <= MAX_NAME_CHARACTERS)
    return sorted(usable, key=lambda one: text.find(one.text))[:MAX_MENTIONS]


def capitalised_words(text: str) -> set[str]:
    """Each may start the name of a known entity that the grammar does not take for a name."""
    return {name_key(word) for word in _CAPITALISED.findall(text)}
