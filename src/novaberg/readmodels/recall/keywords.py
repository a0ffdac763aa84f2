"""Keyword evidence: BM25 over a message together with the messages around it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from novaberg.readmodels.recall.column import Flags, Numbers, Scores
from novaberg.readmodels.recall.contract import Signals
from novaberg.readmodels.recall.threads import Layout, Reach
from novaberg.readmodels.recall.vocabulary import Occurrences

SATURATION = 1.2
LENGTH_NORMALISATION = 0.75
# Rarity is judged as if the index held this many more messages, so that it means something
# in an index of three.
ASSUMED_OTHER_MESSAGES = 100

STATED_REACH: Reach = {-2: 0.15, -1: 0.25, 0: 1.0, 1: 0.25, 2: 0.3}
# The words of a question describe its answer, which seldom repeats them.
ASKED_REACH: Reach = {-2: 0.15, -1: 0.25, 0: 0.3, 1: 1.0, 2: 0.3}
TOPIC_REACH: Reach = dict.fromkeys(range(-5, 6), 1.0)
# A word in more messages than this share is found in most stretches, and marks no topic.
MAX_TOPIC_SHARE = 0.1
MAX_RARE_MESSAGES = 2


@dataclass(frozen=True, slots=True)
class KeywordEvidence:
    scores: Scores
    topic: Scores
    # The share of the question's weight that lies in words which no message holds.
    unmatched: float
    holders: dict[str, Numbers]
    rare_holders: Numbers


def length_factors(lengths: Scores, layout: Layout, *, neighbours: bool) -> Scores:
    """BM25's allowance for each message's length, which no question changes."""
    if neighbours:
        others = {offset: weight for offset, weight in STATED_REACH.items() if offset}
        lengths = lengths + layout.borrowed(lengths, others)
    relative = lengths / max(float(lengths.mean()), 1.0)
    factors = SATURATION * (1 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * relative)
    return factors.astype(np.float32)


def weigh_keywords(
    words: dict[str, Occurrences],
    layout: Layout,
    factors: Scores,
    allowed: Flags,
    *,
    seeks_answer: bool,
    signals: Signals,
) -> KeywordEvidence:
    scores = np.zeros(layout.count, np.float32)
    topic = np.zeros(layout.count, np.float32)
    holders: dict[str, Numbers] = {}
    rare = [np.empty(0, np.intp)]
    total = unmatched = 0.0
    for word, everywhere in words.items():
        frequency = float(np.minimum(everywhere.stated + everywhere.asked, 1).sum())
        rarity = _rarity(frequency, layout.count)
        total += rarity
        found = _restrict(everywhere, allowed, seeks_answer)
        if not found.stated.any():
            unmatched += rarity
        if not len(found.rows):
            continue
        holders[word] = found.rows
        receivers, counts = _counts(found, layout, signals.neighbours)
        scores[receivers] += rarity * _saturate(counts, factors[receivers])
        if signals.topic and frequency <= MAX_TOPIC_SHARE * _population(layout.count):
            lent = layout.lend(found.rows, found.stated + found.asked, TOPIC_REACH)
            receivers, counts = _total(*lent)
            topic[receivers] += rarity * _saturate(counts, SATURATION)
        in_full = found.rows[found.stated >= 1]
        if len(in_full) <= MAX_RARE_MESSAGES:
            rare.append(in_full)
    # The root lies between the plain sum, which lets a long question drown the other signals,
    # and the share of the question that is covered, which would make one word as sure as five.
    scale = 1 / math.sqrt(total or 1)
    return KeywordEvidence(
        scores * scale,
        topic * scale,
        unmatched / total if total else 1.0,
        holders,
        np.unique(np.concatenate(rare)),
    )


def _population(count: int) -> int:
    return count + ASSUMED_OTHER_MESSAGES


def _rarity(frequency: float, count: int) -> float:
    return math.log((_population(count) + 1) / (frequency + 0.5))


def _restrict(found: Occurrences, allowed: Flags, seeks_answer: bool) -> Occurrences:
    """To a search for bare words, a question holds them as well as a statement does."""
    kept = allowed[found.rows]
    rows, stated, asked = found.rows[kept], found.stated[kept], found.asked[kept]
    if seeks_answer:
        return Occurrences(rows, stated, asked)
    return Occurrences(rows, stated + asked, np.zeros_like(asked))


def _counts(
    found: Occurrences, layout: Layout, neighbours: bool
) -> tuple[Numbers, NDArray[np.float64]]:
    if not neighbours:
        return found.rows, found.stated + found.asked
    states, asks = found.stated > 0, found.asked > 0
    stated = layout.lend(found.rows[states], found.stated[states], STATED_REACH)
    asked = layout.lend(found.rows[asks], found.asked[asks], ASKED_REACH)
    return _total(np.concatenate([stated[0], asked[0]]), np.concatenate([stated[1], asked[1]]))


def _total(receivers: Numbers, shares: NDArray[np.float64]) -> tuple[Numbers, NDArray[np.float64]]:
    """Each receiver with the sum of its shares. One that repeats adds once in `a[rows] += b`."""
    return receivers, np.bincount(receivers, shares)[receivers].astype(np.float64)


def _saturate(counts: NDArray[np.float64], factors: Scores | float) -> NDArray[np.float64]:
    return counts * (SATURATION + 1) / (counts + factors)
