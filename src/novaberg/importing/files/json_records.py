"""The records of a JSON document or of JSON Lines."""

import re
from collections.abc import Iterator
from contextlib import closing

from novaberg.importing.files.json_cursor import (
    DECODER,
    WINDOW_CHARACTERS,
    BrokenJsonError,
    Cursor,
)
from novaberg.importing.files.shelf import Shelf
from novaberg.importing.files.text import Text
from novaberg.importing.records import DamagedError, Record, Skipped

_PREAMBLE = r"(?>(?:\s++|(?://|#|```)[^\n]*+|/\*(?s:.*?)\*/)*)"
_OPENING = re.compile(_PREAMBLE + r"(?:\{|\[" + _PREAMBLE + r'(?:[\[\]{"]|null|\Z))')
_OPENING_OF_MANY_LINES = re.compile(_PREAMBLE + r"(?:\[|[^\n]*(?:[\[{]|[^}\n],)[ \t]*\n)")
_OBJECT_LINE = re.compile(r'^[ \t]*\{[ \t]*".*\}[ \t,]*$', re.MULTILINE)


def opens_like_json(head: str) -> bool:
    return bool(_OPENING.match(head))


def json_records(text: Text) -> Iterator[Record | Skipped]:
    with closing(Shelf()) as shelf:
        try:
            if looks_like_json_lines(text.head):
                yield from _lines(text, shelf)
            else:
                yield from _values(Cursor(text.chunks(), shelf))
        except BrokenJsonError as error:
            raise DamagedError(
                f"{text.name} is cut off: it ends in line {error.line}, in the middle of its JSON. "
                "Export or download it again."
                if error.is_cut_off
                else f"{text.name} is not valid JSON in line {error.line}. "
                "Mend that line, or export it again."
            ) from None


def looks_like_json_lines(head: str) -> bool:
    return bool(_OBJECT_LINE.search(head)) and not _OPENING_OF_MANY_LINES.match(head)


def _values(cursor: Cursor) -> Iterator[Record]:
    """An outermost array is never held whole."""
    last_line = 0
    while cursor.peek():
        steps = cursor.members("]") if cursor.take("[") else [None]
        for number, _ in enumerate(steps, start=1):
            line = cursor.line
            place = f"line {line}, entry {number}" if line == last_line else f"line {line}"
            last_line = line
            yield Record(cursor.value(), place)
        cursor.take(",")


def _lines(text: Text, shelf: Shelf) -> Iterator[Record | Skipped]:
    """Lines stand alone, so a broken one costs only itself. An unfinished last one is a cut."""
    pieces = text.lines(WINDOW_CHARACTERS)
    for number, piece in enumerate(pieces, start=1):
        if piece.isspace() and piece.endswith("\n"):
            continue
        try:
            value = DECODER.decode(piece)
            is_whole = piece.endswith("\n")
        except (ValueError, RecursionError):
            is_whole = False
        if is_whole:
            yield Record(value, f"line {number}")
        else:
            yield from _unusual_line(_Line(piece, pieces), number, shelf)


class _Line:
    """The pieces of one line."""

    def __init__(self, first: str, following: Iterator[str]) -> None:
        self._first, self._following, self.has_ended = [first], following, False

    def __iter__(self) -> "_Line":
        return self

    def __next__(self) -> str:
        if self.has_ended:
            raise StopIteration
        piece = self._first.pop() if self._first else next(self._following)
        self.has_ended = piece.endswith("\n")
        return piece


def _unusual_line(line: _Line, number: int, shelf: Shelf) -> Iterator[Record | Skipped]:
    try:
        yield from _values(Cursor(line, shelf, number))
    except BrokenJsonError as error:
        for _ in line:
            pass
        if error.is_cut_off and not line.has_ended:
            raise
        yield Skipped("not valid JSON; mend the line", f"line {number}")
