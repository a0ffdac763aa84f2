"""Cutting a long text into pieces that a model can read whole, and pooling their vectors."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from novaberg.ollama.embedder import Vectors

# Where to cut, best place first: after a sentence, after a clause, after a word.
_BOUNDARIES = (
    re.compile(r"(?<=[.!?…]\s)|(?<=[。！？\n])"),
    re.compile(r"(?<=[,;:]\s)|(?<=[，、；])"),
    re.compile(r"(?<=\s)"),
)
_UNREADABLE = re.compile("[\x00\ud800-\udfff]")


def readable(text: str) -> str:
    """Without NUL and lone surrogates, which tokenizers and JSON refuse."""
    return _UNREADABLE.sub(" ", text).strip()


def split_text(text: str, *, limit: int, size: Callable[[str], int] = len) -> list[str]:
    """At least one piece, each of a `size` up to `limit`. Only outer whitespace is dropped."""
    pieces = [piece.strip() for piece in _split(readable(text), limit, size, level=0)]
    return [piece for piece in pieces if piece] or [""]


def _split(text: str, limit: int, size: Callable[[str], int], level: int) -> Iterator[str]:
    if len(text) <= 1 or size(text) <= limit:
        yield text
    elif level == len(_BOUNDARIES):
        middle = len(text) // 2
        yield from _split(text[:middle], limit, size, level)
        yield from _split(text[middle:], limit, size, level)
    else:
        # Token counts do not quite add up, so each packed piece is measured again.
        for packed in _pack(_BOUNDARIES[level].split(text), limit, size):
            yield from _split(packed, limit, size, level + 1)


def _pack(parts: list[str], limit: int, size: Callable[[str], int]) -> Iterator[str]:
    packed: list[str] = []
    used = 0
    for part in parts:
        needed = size(part)
        if packed and used + needed > limit:
            yield "".join(packed)
            packed, used = [], 0
        packed.append(part)
        used += needed
    yield "".join(packed)


def unit_length(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, np.finfo(np.float32).tiny), np.float32)


def mean_direction(pieces: Vectors) -> Vectors:
    return np.asarray(pieces[0]) if len(pieces) == 1 else unit_length(pieces.mean(axis=0))


def group_by_text(vectors: Vectors, pieces: list[list[str]]) -> list[Vectors]:
    """The rows of `vectors`, one per piece, as one matrix per text."""
    return np.split(vectors, np.cumsum([len(of_text) for of_text in pieces[:-1]], dtype=int))
