"""What holds for any messages, checked with random ones and random vectors."""

import random
from datetime import timedelta

import numpy as np
import pytest

from novaberg.domain.errors import InvalidInputError
from novaberg.readmodels.recall.index import PairIndex, Question, Signals
from tests.recall.corpus import NOW, START, UNRELATED, Memory, apart, said

WIDTH = 16
QUERIES = ["What did Ada buy?", "Wann war ich im Schwimmbad?", "Kaffeetasse", "rice in March", "Bo"]
EXTRAS = ["What did you buy?", "I met Bo yesterday.", "Die Tasse ist leer.", ""]


def unit_vectors(seed, count=1):
    vectors = np.random.default_rng(seed).normal(size=(count, WIDTH)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def random_history(seed, count=90):
    chance = random.Random(seed)
    messages = [
        said(
            chance.choice(UNRELATED + EXTRAS * 3),
            role=chance.choice(["user", "assistant"]),
            speaker=chance.choice([None, "Ada", "Bo"][: 1 + row // 25]),
            conversation=chance.choice([None, "a", "b"]),
            said_at=START + timedelta(hours=chance.randrange(100)),
            recorded_at=START + timedelta(minutes=row),
        )
        for row in range(count)
    ]
    rows = chance.sample(range(count), count - 10)
    return messages, {row: unit_vectors(row, chance.choice([1, 1, 3])) for row in rows}


def indexed(messages, vectors):
    index = PairIndex()
    index.add(messages)
    rows = sorted(row for row in vectors if row < len(messages))
    index.set_vectors(rows, [vectors[row] for row in rows])
    return index


def answers(index, **options):
    questions = [Question(text, NOW, lambda text: unit_vectors(len(text))[0]) for text in QUERIES]
    return [index.search(question, limit=20, **options) for question in questions]


@pytest.mark.parametrize("seed", range(5))
def test_known_at_answers_exactly_as_an_index_of_that_time(seed):
    messages, vectors = random_history(seed)
    whole = indexed(messages, vectors)

    for count in (1, 2, 20, 45, 89):
        then = messages[count - 1].recorded_at
        assert answers(whole, known_at=then) == answers(indexed(messages[:count], vectors))
    assert not any(answers(whole, known_at=START - timedelta(seconds=1)))


@pytest.mark.parametrize("seed", range(3))
def test_adding_one_by_one_gives_the_same_index_as_adding_all_at_once(seed):
    messages, vectors = random_history(seed)
    stepwise = PairIndex()
    for message in messages:
        stepwise.add([message])
        answers(stepwise)
    for row, pieces in vectors.items():
        stepwise.set_vectors([row], [unit_vectors(999, 4)])
        stepwise.set_vectors([row], [pieces])

    assert answers(stepwise) == answers(indexed(messages, vectors))


@pytest.mark.parametrize("name", Signals.names())
def test_each_signal_changes_the_answers(name):
    index = indexed(*random_history(0))

    assert answers(index, signals=Signals(**{name: False})) != answers(index)


def test_an_excluded_row_neither_comes_up_nor_brings_up_its_neighbours():
    memory = Memory(["zeppelin", "next to it"])

    assert memory.find("zeppelin", exclude={0, 99}) == []


def test_of_equal_messages_the_later_comes_first():
    assert [hit.row for hit in Memory(apart(["kiwi"] * 4)).hits("kiwi", limit=3)] == [3, 2, 1]


def test_an_empty_index_answers_nothing():
    assert answers(PairIndex()) == [[]] * len(QUERIES)


def test_size_follows_the_content():
    messages, vectors = random_history(0)

    assert len(indexed(messages, {})) == len(messages)
    assert PairIndex().nbytes < indexed(messages, {}).nbytes < indexed(messages, vectors).nbytes


def test_vectors_that_do_not_fit_are_refused():
    index = indexed([said("one"), said("two")], {0: unit_vectors(0)})

    with pytest.raises(InvalidInputError, match="dimensions"):
        index.set_vectors([1], [np.ones((1, WIDTH + 1), np.float32)])
    with pytest.raises(InvalidInputError, match="before its vectors"):
        index.set_vectors([2], [unit_vectors(2)])
