"""The person's words, with what the rules reader's grammar can tell about each clause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from novaberg.domain.reader.clauses import clauses
from novaberg.domain.reader.grammar import Grammar, grammars
from novaberg.domain.reader.message import (
    EARLIER_CHARS,
    EARLIER_MESSAGES_FOR_PRONOUNS,
    SENTENCES_UNDONE_BY_A_JOKE,
    parse,
)
from novaberg.domain.reader.tagging import tagged
from novaberg.domain.reader.tokens import Token, sentences
from novaberg.domain.timewords import TimeMention, find_times

PRONOUNS = ("THIRD_PERSON", "THEIR")

_WORDS = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int

    def overlaps(self, other: "Span | Token") -> bool:
        return self.start < other.end and other.start < self.end

    def of(self, text: str) -> str:
        return text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Passage:
    """One clause. `silenced` says why it asserts nothing, if that is so."""

    span: Span
    sentence: Span
    grammar: Grammar
    cues: frozenset[str]
    quotations: tuple[Span, ...]
    silenced: str | None


def find(words: str, text: str, within: Span | None = None) -> Iterator[Span]:
    """Whole words in their order, whatever their case and the marks between them."""
    if not (parts := _WORDS.findall(words)):
        return
    within = within or Span(0, len(text))
    # The last word may carry a German genitive, which stays outside the span.
    body = r"[\W_]+".join(map(re.escape, parts))
    pattern = re.compile(rf"(?<![^\W_]){body}(?=s?(?![^\W_]))", re.IGNORECASE)
    for found in pattern.finditer(text, within.start, within.end):
        yield Span(*found.span())


def tags_of(word: str) -> frozenset[str]:
    """Its classes in either language."""
    return frozenset().union(*(grammar.tags_of(word.lower()) for grammar in grammars()))


def has_pronoun(text: str) -> bool:
    return any(not tags_of(word).isdisjoint(PRONOUNS) for word in _WORDS.findall(text))


@dataclass(frozen=True)
class Said:
    """`at` is in the person's zone. `earlier` are their previous messages, oldest first."""

    text: str
    at: datetime
    earlier: Sequence[str] = ()

    @property
    def antecedents(self) -> list[str]:
        """The words on which a pronoun may lean."""
        return [text[-EARLIER_CHARS:] for text in self.earlier[-EARLIER_MESSAGES_FOR_PRONOUNS:]]

    def passages_at(self, span: Span) -> list[Passage]:
        """A sentence of no clear language is there once for each."""
        return [passage for passage in self._passages if passage.span.overlaps(span)]

    def sentences_around(self, span: Span) -> Span:
        around = [span, *(passage.sentence for passage in self.passages_at(span))]
        return Span(min(one.start for one in around), max(one.end for one in around))

    def words(self, span: Span) -> list[Token]:
        """Tagged, and placed in the whole text."""
        return [
            replace(token, start=token.start + span.start, end=token.end + span.start)
            for grammar in dict.fromkeys(passage.grammar for passage in self.passages_at(span))
            for sentence in sentences(span.of(self.text))
            for token in tagged(sentence.tokens, grammar)
        ]

    def times(self, span: Span) -> list[tuple[Span, TimeMention]]:
        """Those in the span, read with the tense of their sentence."""
        around = self.sentences_around(span)
        placed = (
            (Span(around.start + time.span[0], around.start + time.span[1]), time)
            for time in find_times(around.of(self.text), self.at)
        )
        return [(place, time) for place, time in placed if place.overlaps(span)]

    @cached_property
    def _passages(self) -> list[Passage]:
        found: list[Passage] = []
        starts: list[int] = []
        in_fiction = self._in_role_play()
        for parsed in parse(self.text):
            sentence = Span(parsed.tokens[0].start, parsed.tokens[-1].end)
            if sentence.start not in starts[-1:]:
                starts.append(sentence.start)
            for clause in clauses(parsed.tokens, parsed.asks, parsed.grammar.verb_second):
                if "reality" in parsed.cues:
                    in_fiction = False
                elif not clause.cues.isdisjoint(("fiction", "role_play")):
                    in_fiction = True
                if "joke" in clause.cues:
                    _silence(found, starts[-SENTENCES_UNDONE_BY_A_JOKE:][0])
                silenced = None if clause.asserts else "question" if parsed.asks else "not_asserted"
                quoted = (token for token in clause.tokens if token.word == "<quotation>")
                passage = Passage(
                    span=Span(clause.tokens[0].start, clause.tokens[-1].end),
                    sentence=sentence,
                    grammar=parsed.grammar,
                    cues=frozenset(clause.cues),
                    quotations=tuple(Span(token.start, token.end) for token in quoted),
                    silenced="fiction" if in_fiction else silenced,
                )
                found.append(passage)
        return found

    def _in_role_play(self) -> bool:
        running = False
        for text in self.earlier:
            for parsed in parse(text[:EARLIER_CHARS]):
                running = "reality" not in parsed.cues and (running or "role_play" in parsed.cues)
        return running


def _silence(passages: list[Passage], start: int) -> None:
    for index in reversed(range(len(passages))):
        if passages[index].span.start < start:
            return
        passages[index] = replace(passages[index], silenced="fiction")
