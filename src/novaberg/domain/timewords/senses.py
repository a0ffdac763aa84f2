"""Settles words with several senses ("am", "morgen", "may", "so") by their neighbours."""

from collections.abc import Callable

from novaberg.domain.timewords.tokens import FILLER, STOP, UNKNOWN, Token
from novaberg.domain.timewords.vocabulary import ENGLISH, GERMAN, vocabulary

EDGE_OF_TEXT = Token("", "", 0, 0)
_LEADS = {"in", "on", "since", "until", "from", "between", "rel", "edge", "for"}
_DATE_LEADS = _LEADS | {"of", "to", "-", "and", "before", "after"}


class Neighbours:
    """The tokens around one: index 0 is the token itself, -1 the one before."""

    def __init__(self, tokens: list[Token], position: int) -> None:
        self._tokens, self._position = tokens, position

    def __getitem__(self, distance: int) -> Token:
        position = self._position + distance
        return self._tokens[position] if 0 <= position < len(self._tokens) else EDGE_OF_TEXT


def settle_senses(tokens: list[Token], *, in_running_text: bool) -> list[Token]:
    """Rewrites symbols in place, and returns the tokens that the grammar should see."""
    tokens = [token for token in tokens if token.symbol != "about"]
    ambiguous = vocabulary().ambiguous
    for position, token in enumerate(tokens):
        if sense := _SENSES.get(token.word):
            token.symbol = sense(Neighbours(tokens, position))
        elif token.symbol == "morgen":
            token.symbol = "day:1"
    for position, token in enumerate(tokens):
        if token.word.rstrip(".") in ambiguous and not _is_time_here(
            Neighbours(tokens, position), in_running_text
        ):
            token.symbol = FILLER if token.word == "so" else UNKNOWN
    return [token for token in tokens if (token.word, token.symbol) != ("so", FILLER)]


def _am(near: Neighbours) -> str:
    if near[-1].word == "i" or (near[1].word == "i" and not near[-1].is_numeric):
        return FILLER
    if near[-1].is_numeric or near[-1].symbol == "oclock":
        attached = near[-1].end == near[0].start
        if attached or (
            all(near[n].language != GERMAN or near[n].word == "am" for n in (-2, -1, 1))
            and near[2].symbol != "."
        ):
            near[0].language = ENGLISH
            return "am"
    return "on"


def _an(near: Neighbours) -> str:
    if near[1].language == GERMAN or near[1].kind == "holiday":
        near[0].language = GERMAN
        return "on"
    return "a"


def _morgen(near: Neighbours) -> str:
    before = near[-2] if near[-1].word in ("fruehen", "spaeten") else near[-1]
    is_noun = before.kind in ("day", "wd", "a", "every", "greeting", "rel", "owner", "holiday")
    is_noun = is_noun or before.word in ("am", "den", "dem", "zum")
    is_noun = is_noun or (before.word == "der" and near[0].capitalised)
    return "part:morning" if is_noun else "day:1"


def _second(near: Neighbours) -> str:
    return "unit:second" if near[-1].symbol in ("a", "w1", "1") else "o2"


def _um(near: Neighbours) -> str:
    return FILLER if near[1].symbol == "," else "at"


_SENSES: dict[str, Callable[[Neighbours], str]] = {
    "am": _am,
    "an": _an,
    "morgen": _morgen,
    "second": _second,
    "um": _um,
}


def _is_time_here(near: Neighbours, in_running_text: bool) -> bool:
    token = near[0]
    alone = near[-1].symbol == "" and near[1].symbol in ("", ".", STOP)
    if alone and not in_running_text:
        return True
    if token.kind == "wd":
        return _is_weekday_here(near, in_running_text)
    if token.kind == "month":
        return _is_month_here(near, in_running_text)
    if token.kind == "season":
        return _is_season_here(near) or not in_running_text
    return near[-1].symbol != "owner"


def _is_weekday_here(near: Neighbours, in_running_text: bool) -> bool:
    token, before = near[0], near[-1]
    after = near[2] if near[1].symbol == "," else near[1]
    if before.kind in _LEADS - {"in", "for", "edge"} and before.language == token.language:
        stands_out = token.capitalised or after.symbol != UNKNOWN
        if not in_running_text or (stands_out and (token.word != "so" or token.capitalised)):
            return True
    if "wd" in (near[-2].kind, near[2].kind) and {before.symbol, near[1].symbol} & {"-", "until"}:
        return True
    if token.word == "so":
        opens = before.symbol in ("", "unit:week") and not in_running_text
        is_date = after.symbol[:1].isdigit() and (
            opens or (token.capitalised and "." in after.symbol)
        )
        return is_date or (opens and after.kind == "part")
    if in_running_text:
        return token.capitalised and (after.symbol[:1].isdigit() or after.kind in ("part", "month"))
    return (
        before.symbol != "the"
        and before.word not in ("i", "we", "to")
        and after.word not in ("it", "you")
    )


def _is_month_here(near: Neighbours, in_running_text: bool) -> bool:
    token, before, after = near[0], near[-1], near[1]
    if token.word == "may" and (
        before.word in ("i", "we", "you", "it") or after.word in ("be", "have")
    ):
        return False
    is_verb = token.word in ("may", "march") and not token.capitalised
    if (
        in_running_text
        and is_verb
        and after.symbol in (UNKNOWN, FILLER)
        and before.symbol not in ("in", "since", "until")
    ):
        return False
    if _is_figure(before) or _is_figure(after) or (before.symbol == "." and _is_figure(near[-2])):
        return True
    if not in_running_text:
        return before.symbol != "owner" and before.word not in ("with", "mit") and after.word != "i"
    return before.kind in _DATE_LEADS or after.kind in ("rel", "to", "until", "-", "the", "of", ",")


def _is_season_here(near: Neighbours) -> bool:
    before = near[-2] if near[-1].symbol == "the" else near[-1]
    return before.language != GERMAN and (before.kind in _LEADS or near[1].symbol.isdigit())


def _is_figure(token: Token) -> bool:
    return token.is_numeric or (token.symbol[:1] == "o" and token.symbol[1:].isdigit())
