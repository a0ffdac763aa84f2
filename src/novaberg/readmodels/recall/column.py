"""A NumPy array that grows at its end in amortised constant time."""

from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

GROWTH = 1.25

Item = TypeVar("Item", bound=np.generic)
Scores = NDArray[np.float32]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.intp]


class Column(Generic[Item]):
    def __init__(self, dtype: type[Item], width: int | None = None) -> None:
        self._store = np.zeros((0,) if width is None else (0, width), dtype)
        self._length = 0

    def __len__(self) -> int:
        return self._length

    @property
    def values(self) -> NDArray[Item]:
        return self._store[: self._length]

    @property
    def nbytes(self) -> int:
        return self._store.nbytes

    def extend(self, values: ArrayLike) -> None:
        added = np.asarray(values, self._store.dtype)
        start = self._length
        self.grow_to(start + len(added))
        self._store[start : self._length] = added

    def grow_to(self, length: int) -> None:
        """Append zeros until there are at least `length` items."""
        if length > len(self._store):
            larger = np.zeros((int(length * GROWTH), *self._store.shape[1:]), self._store.dtype)
            larger[: self._length] = self.values
            self._store = larger
        self._length = max(self._length, length)
