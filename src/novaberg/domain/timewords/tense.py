"""Judges from its verbs whether a sentence looks back or ahead."""

from novaberg.domain.timewords.parts import Lean
from novaberg.domain.timewords.tokens import STOP, Token
from novaberg.domain.timewords.vocabulary import ENGLISH, GERMAN, vocabulary

WORDS_IN_VIEW = 25  # on each side of the time
_CLAUSE_BREAKS = frozenset({",", "-", "but", "aber", "and", "und", "because", "weil"})
_BEFORE_ADJECTIVE = frozenset({"be", "get", "getting", "so", "very", "really", "a", "an", "the"})


def lean_of_tense(tokens: list[Token], first: int, end: int) -> Lean | None:
    """By the clause around tokens[first:end], or else by its sentence."""
    before, after = _sentence_around(tokens, first, end)
    clause = [*reversed(_up_to_break(before[::-1])), *_up_to_break(after)]
    return _lean_of(clause) or _lean_of(before) or _lean_of(after)


def is_present_perfect(tokens: list[Token], first: int, end: int) -> bool:
    """As in "I have lived here for six years", which says since when."""
    english = vocabulary().tenses[ENGLISH]
    before, _ = _sentence_around(tokens, first, end)
    words = [token.word for token in reversed(_up_to_break(before[::-1]))]
    if any(word in english.future and word != "going" for word in words):
        return False
    auxiliary = next((n for n, word in enumerate(words) if word in english.auxiliaries), None)
    return auxiliary is not None and any(
        word in english.past or word == "known" or english.is_participle(word)
        for word in words[auxiliary : auxiliary + 4]
    )


def _sentence_around(tokens: list[Token], first: int, end: int) -> tuple[list[Token], list[Token]]:
    start, stop = first, end
    while start > max(0, first - WORDS_IN_VIEW) and not _ends_sentence(tokens, start - 1):
        start -= 1
    while stop < min(len(tokens), end + WORDS_IN_VIEW) and not _ends_sentence(tokens, stop):
        stop += 1
    return tokens[start:first], tokens[end:stop]


def _ends_sentence(tokens: list[Token], position: int) -> bool:
    if tokens[position].symbol == ".":
        before = tokens[position - 1].symbol
        return not (before.isdigit() and len(before) <= 2)
    return tokens[position].symbol == STOP


def _up_to_break(tokens: list[Token]) -> list[Token]:
    breaks = (n for n, token in enumerate(tokens) if token.word in _CLAUSE_BREAKS)
    return tokens[: next(breaks, len(tokens))]


def _lean_of(tokens: list[Token]) -> Lean | None:
    words = [token.word for token in tokens]
    english, german = (vocabulary().tenses[language] for language in (ENGLISH, GERMAN))
    present = set(words)
    if present & german.auxiliaries and any(
        german.is_participle(token.word) and not token.capitalised for token in tokens
    ):
        return Lean.PAST
    if "was" in present and present & (german.present | german.future) - {"will"}:
        present.remove("was")
    if present & (english.future | german.future) and "did" not in present:
        return Lean.FUTURE
    if present & (english.past | german.past) or _has_regular_past(words):
        return Lean.PAST
    return Lean.FUTURE if present & (english.present | german.present) else None


def _has_regular_past(words: list[str]) -> bool:
    english = vocabulary().tenses[ENGLISH]
    return any(
        english.is_participle(word)
        and before not in english.present
        and before not in _BEFORE_ADJECTIVE
        for before, word in zip(["", *words], words, strict=False)
    )
