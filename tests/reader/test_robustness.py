import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novaberg.domain.reader import names_in
from novaberg.domain.reader.scoring import load_cases
from tests.reader.support import claims, reading

WORDS = sorted({word for case in load_cases() for word in case.text.split()})
ODDITIES = ["\x00", "\ud83d", "İ", "ß", "'", '"', "’s", "\n", "(", "14.11.", "e\u0301", "_", "n't"]
word_salad = st.lists(st.sampled_from(WORDS + ODDITIES), max_size=25).map(" ".join)
spliced_cases = st.lists(st.sampled_from([case.text for case in load_cases()] + ODDITIES)).map(
    "".join
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.one_of(st.text(), word_salad, spliced_cases), st.lists(word_salad, max_size=2))
def test_any_text_is_read_and_quoted_verbatim(text, earlier):
    read = reading(text, earlier)
    quotes = [each.quote for each in (*read.claims, *read.life_events)]
    assert all(quote and quote in text for quote in quotes)
    assert read.takes_back is None or read.takes_back in text
    assert all(names_in(text))


@pytest.mark.parametrize("filler", ["The day was long. ", "and so on ", "a", "my sister's ", "1."])
def test_facts_at_both_ends_of_a_long_message_are_found(filler):
    text = f"I live in Ulm. {filler * (10_000 // len(filler))}. I work at Korvex."
    assert claims(text) == "ME lives_in Ulm; ME works_at Korvex"


def test_an_unclosed_quotation_mark_silences_only_its_line():
    assert claims('He shouted "I live in Ulm\nI work at Korvex') == "ME works_at Korvex"
