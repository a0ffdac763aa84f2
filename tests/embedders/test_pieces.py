from hypothesis import given
from hypothesis import strategies as st

from novaberg.ollama.embedders.pieces import split_text


@given(st.text("ab .,!\n。猫", max_size=200), st.integers(1, 30))
def test_pieces_fit_and_lose_nothing_but_whitespace(text, limit):
    pieces = split_text(text, limit=limit)

    assert pieces
    assert all(len(piece) <= limit for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_a_text_is_cut_between_sentences_where_it_can_be():
    pieces = split_text("One two. Three four. Five six seven.", limit=26)

    assert pieces == ["One two. Three four.", "Five six seven."]
