"""Reading JSON value by value, in bounded memory.

`json` decodes whatever fits in the window. This module only steps through what does not fit, or
has comments or trailing commas. Event parsers such as ijson name no line in their errors, and
refuse or alter the NaN and the halves of emoji that exports hold.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain, count
from typing import Any

from novaberg.importing.files.shelf import Shelf, ShelvedArray, ShelvedObject
from novaberg.importing.files.text import MAX_VALUE_CHARACTERS

WINDOW_CHARACTERS = 500_000
MAX_HELD_CHARACTERS = 1_000_000
MAX_DEPTH = 50
# Stands for a string beyond MAX_VALUE_CHARACTERS, which is as good as always an embedded file.
OVERSIZED = Ellipsis

DECODER = json.JSONDecoder(strict=False)
# Possessive, to take no memory. The last alternative makes it end rightly before Python 3.11.5.
_FILLER = re.compile(r"(?:[\s\ufeff\x00\x1a]++|(?://|#|```)[^\n]*+|/\*.*?\*/|(?!))*+", re.DOTALL)
_STRING_BODY = re.compile(r'(?:[^"\\]++|\\.)*+', re.DOTALL)
_UNFINISHED_WORD = re.compile(r"[\w.+-]*\Z")


class BrokenJsonError(Exception):
    def __init__(self, line: int, is_cut_off: bool) -> None:
        self.line, self.is_cut_off = line, is_cut_off


class Cursor:
    def __init__(self, chunks: Iterator[str], shelf: Shelf, line: int = 1) -> None:
        self._chunks, self._shelf = chunks, shelf
        self._window, self._index, self._dropped = "", 0, 0
        self._line, self._counted = line, 0

    @property
    def line(self) -> int:
        self._line += self._window.count("\n", self._counted, self._index)
        self._counted = self._index
        return self._line

    def peek(self) -> str:
        """The next character that counts, or nothing at the end."""
        while True:
            self._fill()
            start = self._index
            self._pass(_FILLER)
            if self._index == start or len(self._window) - self._index >= WINDOW_CHARACTERS:
                return self._window[self._index : self._index + 1]

    def take(self, character: str) -> bool:
        is_next = self.peek() == character
        self._index += is_next
        return is_next

    def members(self, closing: str) -> Iterator[None]:
        """After an opening bracket: stops before each member, for the caller to read it."""
        while not self.take(closing):
            yield
            if not self.take(",") and self.peek() != closing:
                raise self._broken()

    def value(self, depth: int = 0) -> Any:
        opening = self.peek()
        try:
            value, self._index = DECODER.raw_decode(self._window, self._index)
        except (ValueError, RecursionError):
            if opening == '"':
                return self._long_string()
            if opening in ("[", "{") and depth < MAX_DEPTH:
                self._index += 1
                return self._container(opening == "{", depth + 1)
            raise self._broken() from None
        return value

    def _container(self, is_object: bool, depth: int) -> Any:
        limit = self._dropped + self._index + MAX_HELD_CHARACTERS
        entries, held = self._entries(is_object, depth), []
        for entry in entries:
            held.append(entry)
            if self._dropped + self._index > limit:
                shelved = ShelvedObject if is_object else ShelvedArray
                return shelved(self._shelf, chain(held, entries))
        return dict(held) if is_object else [value for _, value in held]

    def _entries(self, is_object: bool, depth: int) -> Iterator[tuple[object, object]]:
        numbers = count()
        for _ in self.members("}" if is_object else "]"):
            yield self._key() if is_object else next(numbers), self.value(depth)

    def _key(self) -> str:
        if self.peek() == '"':
            key = self.value()
            if self.take(":"):
                return str(key)
        raise self._broken()

    def _long_string(self) -> object:
        pieces, size = ['"'], 0
        self._index += 1
        while not self._window.startswith('"', self._index):
            self._fill()
            piece = self._pass(_STRING_BODY)
            if not piece and not self._window.startswith('"', self._index):
                raise BrokenJsonError(self.line, is_cut_off=True)
            if (size := size + len(piece)) <= MAX_VALUE_CHARACTERS:
                pieces.append(piece)
        self._index += 1
        if size > MAX_VALUE_CHARACTERS:
            return OVERSIZED
        try:
            return DECODER.decode("".join([*pieces, '"']))
        except ValueError:
            raise BrokenJsonError(self.line, is_cut_off=False) from None

    def _pass(self, pattern: re.Pattern[str]) -> str:
        passed = pattern.match(self._window, self._index)
        assert passed, "the patterns also match nothing"
        self._index = passed.end()
        return passed[0]

    def _fill(self) -> None:
        while len(self._window) - self._index < WINDOW_CHARACTERS:
            if (chunk := next(self._chunks, None)) is None:
                return
            self._line, self._counted = self.line, 0
            self._dropped += self._index
            self._window, self._index = self._window[self._index :] + chunk, 0

    def _broken(self) -> BrokenJsonError:
        return BrokenJsonError(self.line, bool(_UNFINISHED_WORD.match(self._window, self._index)))
