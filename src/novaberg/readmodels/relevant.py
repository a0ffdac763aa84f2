"""The facts and timeline entries that bear on a question, for recall and for the prompt."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Literal
from uuid import UUID

from novaberg.domain.facts.canon import HAS_TYPE, IS_A, Canon
from novaberg.domain.facts.names import ME, name_key
from novaberg.domain.facts.proposals import Stance
from novaberg.domain.facts.validity import Fact, Statement
from novaberg.domain.text.stems import stem
from novaberg.domain.text.words import content_words, split_words
from novaberg.domain.timeline import TURN_LOOKS_AHEAD, TURN_LOOKS_BACK, Entry
from novaberg.domain.timewords import find_times
from novaberg.readmodels import timeline
from novaberg.readmodels.fakten import Fakten, Topic, topic_of
from novaberg.readmodels.view import END_OF_TIME, View

# A pasted page is searched for names and dates at its start and at its end.
EDGE_CHARACTERS = 1000
MAX_FOCUS_ENTITIES = 8
MAX_PERIODS = 3
STATEMENTS_OF_FOCUS = 60
CACHED_CUE_LISTS = 256

Standing = Literal["superseded", "retracted"]

_WORD = re.compile(r"\w[\w'’-]*")


@dataclass(frozen=True, slots=True)
class RelevantFacts:
    """`facts` are the most relevant first, and of any status.

    The first `asked` of them are on a relation or an entity that the question names.
    `outdated` gives, for each recalled message that states something no longer believed, what
    became of that and the words that said it.
    """

    facts: list[Fact]
    asked: int
    focus: list[UUID]
    outdated: dict[UUID, tuple[Standing, str]]


def relevant_facts(
    fakten: Fakten,
    question: str,
    recalled: Sequence[UUID],
    now: datetime,
    *,
    always: Collection[str] = (),
) -> RelevantFacts:
    """`recalled` are message ids, best first. `always` are relations of the person to include."""
    question = _edges(question)
    cued = _cued_relations(fakten.canon, question)
    named = _named_entities(fakten, question)
    stated = [item for item in fakten.stated_in(recalled) if item.stance == Stance.HOLDS]
    topics: set[Topic] = {(ME, relation, None) for relation in (*cued, *always)}
    facts = fakten.facts(topics | set(map(topic_of, stated)))
    # "My sister" brings up Lena as surely as her name does.
    reached = [
        fact.first.object_id
        for fact in facts
        if fact.first.subject_id == ME
        and fact.first.relation in cued
        and fact.first.object_id
        and fact.status(now) == "current"
    ]
    focus = list(dict.fromkeys([*named, *reached]))[:MAX_FOCUS_ENTITIES]
    if focus:
        topics = {(entity, relation, None) for entity in focus for relation in cued}
        facts += fakten.facts(topics | set(fakten.newest_topics(focus, STATEMENTS_OF_FOCUS)))
    unique = {(fact.first.id, fact.valid_from): fact for fact in facts}.values()
    rank_of = {message_id: rank for rank, message_id in enumerate(recalled)}

    def relevance(fact: Fact) -> tuple[object, ...]:
        first = fact.first
        in_focus = first.subject_id in focus or first.object_id in focus
        best = min(rank_of.get(item.message_id or ME, len(recalled)) for item in fact.sources)
        return (
            -(first.relation in cued) - in_focus,
            not in_focus,
            best,
            -fact.strength(now),
            first.id,
        )

    ordered = sorted((fact for fact in unique if fact.first.relation != HAS_TYPE), key=relevance)
    asked = sum(1 for f in ordered if f.first.relation in cued or set(f.ends) & set(focus))
    return RelevantFacts(ordered, asked, focus, _outdated(stated, list(unique), now))


def relevant_entries(
    view: View, question: str, focus: Collection[UUID], now: datetime, *, nearby: bool
) -> list[Entry]:
    """Those in a period that the question names, and the next of those that it names itself.

    With `nearby`, also the last days and the coming fortnight.
    """
    question = _edges(question)
    periods = [(at.period.start, at.period.end) for at in find_times(question, now)[:MAX_PERIODS]]
    if nearby:
        periods.append((now - TURN_LOOKS_BACK, now + TURN_LOOKS_AHEAD))
    earliest = min([now - TURN_LOOKS_BACK, *(start for start, _ in periods)])
    words = _stems(" ".join(content_words(split_words(question), None)))
    found: list[Entry] = []
    for entry in timeline.listed(view, earliest, END_OF_TIME):
        found += [one for period in periods for one in entry.occurrences(*period)]
        if entry.person_id in focus or words & _stems(entry.title):
            upcoming = next(entry.occurrences(now - TURN_LOOKS_BACK, END_OF_TIME), None)
            found += [upcoming] if upcoming else []
    return sorted(set(found), key=lambda entry: (entry.starts_at, entry.chain_id))


def _outdated(
    stated: Sequence[Statement], facts: Sequence[Fact], now: datetime
) -> dict[UUID, tuple[Standing, str]]:
    statuses: dict[UUID, set[str]] = {}
    for fact in facts:
        for source in fact.sources:
            statuses.setdefault(source.id, set()).add(fact.status(now))
    outdated: dict[UUID, tuple[Standing, str]] = {}
    for item in stated:
        status = statuses.get(item.id)
        if item.message_id and item.relation not in (HAS_TYPE, IS_A) and status in (None, {"past"}):
            outdated[item.message_id] = ("superseded" if status else "retracted", item.quote or "")
    return outdated


def _named_entities(fakten: Fakten, question: str) -> list[UUID]:
    words = {name_key(word) for word in _WORD.findall(question)}
    # A German genitive has no apostrophe. Here a wrong guess only adds a fact to read.
    words |= {word.removesuffix("s") for word in words}
    found = fakten.entities_named_in(words)
    whole = [entity for entity, key in found.items() if words.issuperset(key.split())]
    taken = {found[entity].split()[0] for entity in whole}
    return sorted(whole) + sorted(e for e, key in found.items() if key.split()[0] not in taken)


def _cued_relations(canon: Canon, question: str) -> set[str]:
    words = _stems(question)
    return {name for name, relation in canon.items() if words & _cue_stems(relation.cues)}


def _stems(text: str) -> frozenset[str]:
    return frozenset(
        form for word in split_words(text) for form in (stem(word, "en"), stem(word, "de"))
    )


_cue_stems = lru_cache(CACHED_CUE_LISTS)(_stems)


def _edges(text: str) -> str:
    if len(text) <= 2 * EDGE_CHARACTERS:
        return text
    return f"{text[:EDGE_CHARACTERS]}\n{text[-EDGE_CHARACTERS:]}"
