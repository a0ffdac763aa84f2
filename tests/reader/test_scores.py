from pathlib import Path

import pytest

from novaberg.domain.reader.scoring import Case, load_cases, parse_cases, score, triples_of
from tests.reader.support import reading

BATCHES = sorted((Path(__file__).parent / "model_labelled").glob("*.jsonl"))
MIN_PRECISION = 0.97
MIN_RECALL = 0.85


@pytest.mark.parametrize(
    "batch", [None, *BATCHES], ids=lambda path: path.stem if path else "shipped"
)
def test_the_reader_keeps_its_precision_and_recall(batch):
    cases = parse_cases(batch.read_text(encoding="utf-8")) if batch else load_cases()
    scores = score(lambda text: triples_of(reading(text)), cases)
    assert set(scores) == {"de", "en"}
    assert all(each.precision >= MIN_PRECISION for each in scores.values()), scores
    assert all(each.recall >= MIN_RECALL for each in scores.values()), scores


def test_scoring_is_case_blind_and_ignores_types():
    facts = frozenset({("ME", "lives_in", "Ulm"), ("ME", "likes", "tea")})
    found = {("me", "lives_in", "ULM"), ("Ulm", "has_type", "place"), ("ME", "named", "Ulm")}
    english = score(lambda _: found, [Case("en", "", facts)])["en"]
    assert (english.precision, english.recall) == (0.5, 0.5)
