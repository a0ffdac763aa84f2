"""The proper names that a message mentions."""

from collections.abc import Iterator

from novaberg.domain.reader.message import parse
from novaberg.domain.reader.referents import Form, Referent
from novaberg.domain.reader.tokens import Token, at


def names_in(text: str) -> list[str]:
    """In order of first mention, without genitive endings. Doubtful words are left out."""
    names = (name for sentence in parse(text) for name in _names(sentence.tokens))
    return list(dict.fromkeys(names))


def _names(tokens: list[Token]) -> Iterator[str]:
    for index, token in enumerate(tokens):
        referent = token.referent
        if referent and (referent.form is not Form.NAME or _is_sure(tokens, index)):
            yield from _names_of(referent)
        elif (
            token.has("PLACE") and (token.has("CAPITAL") or at(tokens, index - 1).has("LOCATIVE"))
        ) or (token.has("PROPER") and token.has("NAME")):
            yield token.text


def _is_sure(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    if token.has("PROPER", "PLACE", "WHOSE") or " " in token.text:
        return True
    if token.has("FIRST_NAME") and not token.has("ALSO_A_WORD"):
        return True
    if token.has("CAPITAL_NOUN") and at(tokens, index - 1).has("in", "nach", "bei"):
        return True
    after = at(tokens, index + 1)
    return after.has("OF_PEOPLE") and after.has("THIRD")


def _names_of(referent: Referent) -> Iterator[str]:
    if referent.owner:
        yield from _names_of(referent.owner)
    yield from (each.name for each in referent.members or (referent,) if each.name)
