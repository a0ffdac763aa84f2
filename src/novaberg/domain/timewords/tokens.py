"""Turns text into the symbols that the grammar reads, the same for both languages.

Digits stand for themselves, `w3` is a number word, `o3` an ordinal, `?` an unknown word and `.`
a dot. The other symbols are the keys in the vocabulary files.
"""

import re
from dataclasses import dataclass

from novaberg.domain.timewords.typos import corrected
from novaberg.domain.timewords.vocabulary import Entry, fold, vocabulary

UNKNOWN = "?"
FILLER = "filler"
UNREADABLE_NUMBER = "#"
STOP = "!"
LONGEST_NUMBER = 40

_LETTERS = r"(?:[^\W\d_]\u0308?)++"
_PIECE = re.compile(
    rf"""
    (?P<number>
        \d{{4}}-\d\d-\d\d[T\ ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?(?![:\d]))
      | \d{{4}}-\d\d-\d\dT[\d:.]*\d
      | \d{{4}}-W\d\d(?:-\d)?
      | \d++(?:-\d++){{2,}}+
      | \d{{4}}-\d\d?(?!\d)
      | \d++(?:[.:/]\d++|,\d{{1,3}}(?![\d.:]))*+
    )
    | (?P<word>[ap]\.m\b | {_LETTERS}(?:['’´`]{_LETTERS})*+ | @)
    | (?P<mark>[^\s"'„“”‘’*_] | \n)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MARKS = {".": ".", ",": ",", "(": ",", ")": ",", ":": ",", "+": "plus", "~": "about"}
_MARKS |= dict.fromkeys("-–—", "-") | dict.fromkeys("!?;\n…", STOP)


@dataclass(slots=True)
class Token:
    symbol: str
    word: str
    start: int
    end: int
    language: str | None = None
    capitalised: bool = False

    @property
    def kind(self) -> str:
        return self.symbol.partition(":")[0]

    @property
    def is_numeric(self) -> bool:
        return self.symbol[:1].isdigit() or (self.symbol[:1] == "w" and self.symbol[1:].isdigit())


def tokenize(text: str, *, correct_typos: bool = False) -> list[Token]:
    pieces = _pieces(text)
    if correct_typos:
        for piece in pieces:
            if piece.symbol == UNKNOWN and _lookup((piece.word,)) is None:
                piece.word = corrected(piece.word)
    tokens: list[Token] = []
    position = 0
    while position < len(pieces):
        position = _append_next(tokens, pieces, position)
    return tokens


def _pieces(text: str) -> list[Token]:
    pieces: list[Token] = []
    for match in _PIECE.finditer(text):
        written, (start, end) = match.group(), match.span()
        word = fold(written)
        if match.lastgroup == "word":
            _append_word(pieces, Token(UNKNOWN, word, start, end, None, written[0].isupper()))
        elif match.lastgroup == "number":
            readable = written.isascii() and len(written) <= LONGEST_NUMBER
            symbol = word.replace(" ", "t") if readable else UNREADABLE_NUMBER
            pieces.append(Token(symbol, word, start, end))
        elif not _is_hyphen_in_word(text, start):
            pieces.append(Token(_MARKS.get(written, "sign"), word, start, end))
    return pieces


def _is_hyphen_in_word(text: str, position: int) -> bool:
    """True in "mid-March" and "twenty-one", but not in the range "Mon-Fri"."""
    if text[position] != "-":
        return False
    before = re.search(rf"{_LETTERS}$", text[max(0, position - 12) : position])
    if before is None or not text[position + 1 : position + 2].isalnum():
        return False
    entry = _lookup((fold(before.group()),))
    return entry is None or not entry.symbols[0].startswith(
        ("wd", "month", "am", "pm", "on", "oclock", "h", "noon")
    )


def _append_word(pieces: list[Token], word: Token) -> None:
    last = pieces[-1] if pieces else None
    follows_digits = last is not None and last.end == word.start and last.symbol.isdigit()
    if last and follows_digits and word.word in vocabulary().digit_endings:
        last.symbol, last.end = f"o{last.symbol}", word.end
    else:
        pieces.append(word)


def _append_next(tokens: list[Token], pieces: list[Token], position: int) -> int:
    """Appends the longest phrase at `position` and returns the position after it."""
    first = pieces[position]
    if first.symbol == UNKNOWN:
        for length in range(vocabulary().longest_phrase_from.get(first.word, 1), 0, -1):
            phrase = pieces[position : position + length]
            entry = _lookup(tuple(piece.word for piece in phrase))
            if entry is None:
                continue
            word, end = " ".join(piece.word for piece in phrase), phrase[-1].end
            tokens.extend(
                Token(symbol, word, first.start, end, entry.language, first.capitalised)
                for symbol in entry.symbols
            )
            after = position + len(phrase)
            if entry.abbreviated and _is_dot_of_abbreviation(pieces, after):
                tokens[-1].word += "."
                return after + 1
            return after
    tokens.append(first)
    return position + 1


def _is_dot_of_abbreviation(pieces: list[Token], position: int) -> bool:
    if position >= len(pieces) or pieces[position].symbol != ".":
        return False
    following = pieces[position + 1 : position + 2]
    return (
        not following or not following[0].capitalised or _lookup((following[0].word,)) is not None
    )


def _lookup(phrase: tuple[str, ...]) -> Entry | None:
    entries = vocabulary().entries
    entry = entries.get(phrase)
    if entry is None and phrase[-1].endswith("'s"):
        return entries.get((*phrase[:-1], phrase[-1][:-2]))
    return entry
