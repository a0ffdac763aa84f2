"""JSON arrays and objects that are too large for memory. They read like lists and dicts."""

import marshal
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from novaberg.importing.scratch import scratch_database


class Shelf:
    def __init__(self) -> None:
        self._database = scratch_database()
        self._database.executescript(
            """
            CREATE TABLE entries (owner INTEGER, key BLOB, value BLOB, nested INTEGER);
            CREATE UNIQUE INDEX by_key ON entries (owner, key);
            CREATE INDEX in_order ON entries (owner);
            """
        )
        self._owners = count()
        self._nested: list[object] = []

    def close(self) -> None:
        self._database.close()

    def keep(self, entries: Iterable[tuple[object, Any]]) -> int:
        """Takes keys with their values, and returns the number under which they are found."""
        owner = next(self._owners)
        for key, value in entries:
            nested = None
            if isinstance(value, ShelvedObject | ShelvedArray):
                nested = len(self._nested)
                self._nested.append(value)
                value = None
            self._database.execute(
                "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)",
                (owner, _encoded(key), marshal.dumps(value), nested),
            )
        return owner

    def find(self, owner: int, key: str) -> Any:
        query = "SELECT value, nested FROM entries WHERE owner = ? AND key = ?"
        if (row := self._database.execute(query, (owner, _encoded(key))).fetchone()) is None:
            raise KeyError(key)
        return self._value(*row)

    def keys_of(self, owner: int) -> Iterator[str]:
        query = "SELECT key FROM entries WHERE owner = ? ORDER BY rowid"
        for (key,) in self._database.execute(query, (owner,)):
            yield key.decode("utf-8", "surrogatepass")

    def values_of(self, owner: int) -> Iterator[Any]:
        query = "SELECT value, nested FROM entries WHERE owner = ? ORDER BY rowid"
        return (self._value(*row) for row in self._database.execute(query, (owner,)))

    def size_of(self, owner: int) -> int:
        query = "SELECT count(*) FROM entries WHERE owner = ?"
        return int(self._database.execute(query, (owner,)).fetchone()[0])

    def _value(self, value: bytes, nested: int | None) -> Any:
        return marshal.loads(value) if nested is None else self._nested[nested]


class ShelvedObject(Mapping[str, Any]):
    def __init__(self, shelf: Shelf, entries: Iterable[tuple[object, object]]) -> None:
        self._shelf, self._owner = shelf, shelf.keep(entries)

    def __getitem__(self, key: str) -> Any:
        return self._shelf.find(self._owner, key)

    def __iter__(self) -> Iterator[str]:
        return self._shelf.keys_of(self._owner)

    def __len__(self) -> int:
        return self._shelf.size_of(self._owner)


class ShelvedArray:
    def __init__(self, shelf: Shelf, entries: Iterable[tuple[object, object]]) -> None:
        self._shelf, self._owner = shelf, shelf.keep(entries)

    def __iter__(self) -> Iterator[Any]:
        return self._shelf.values_of(self._owner)


OBJECT = (dict, ShelvedObject)
ARRAY = (list, ShelvedArray)


def _encoded(key: object) -> bytes:
    return str(key).encode("utf-8", "surrogatepass")
