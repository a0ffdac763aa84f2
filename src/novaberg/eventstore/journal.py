"""A list of all erasures outside the database, so that a restored backup can repeat them."""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from pydantic import ValidationError

from novaberg.domain.errors import SetupError
from novaberg.domain.events.envelope import SYSTEM, Event
from novaberg.domain.events.people import MessageForgotten
from novaberg.domain.values import Value
from novaberg.eventstore.erasure import destroy_message, destroy_user
from novaberg.eventstore.keys import KeyStore
from novaberg.eventstore.log import EventLog

FILE_NAME = "erasures.jsonl"
PRIVATE_FOLDER = 0o700


class Erasure(Value):
    """Of one message, or without `message` of the user. All are random ids."""

    user: UUID
    pair: UUID | None = None
    message: UUID | None = None

    @classmethod
    def of(cls, tombstone: Event) -> "Erasure":
        payload = tombstone.payload
        message = payload.message_id if isinstance(payload, MessageForgotten) else None
        return cls(user=tombstone.user_ref, pair=tombstone.pair_ref, message=message)


class ErasureJournal:
    """Any number of processes may keep it: a line that is written twice does no harm."""

    def __init__(self, folder: Path, log: EventLog) -> None:
        self._folder = folder
        self._log = log
        self._position = 0
        self._lock = threading.Lock()

    def read(self) -> set[Erasure]:
        return read_journal(self._folder / FILE_NAME)

    def update(self) -> None:
        with self._lock:
            if tombstones := self._log.tombstones(self._position):
                add_to_journal(self._folder, map(Erasure.of, tombstones))
                self._position = tombstones[-1].position


def add_to_journal(folder: Path, erasures: Iterable[Erasure]) -> None:
    file = folder / FILE_NAME
    if new := set(erasures) - read_journal(file):
        try:
            folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
            with file.open("ab") as journal:
                # The first line break ends a line that a crash cut short.
                journal.write(b"\n" + as_lines(new))
                journal.flush()
                os.fsync(journal.fileno())
        except OSError as error:
            raise SetupError(
                f"The erasure is done, but cannot be noted in {file}: {error.strerror}. A restore "
                "would not repeat it. Make the folder writable, or set NOVABERG_BACKUP_DIR."
            ) from None


def read_journal(file: Path) -> set[Erasure]:
    try:
        return from_lines(file.read_bytes())
    except OSError:
        return set()


def as_lines(erasures: Iterable[Erasure]) -> bytes:
    return "\n".join(one.model_dump_json(exclude_none=True) for one in erasures).encode()


def from_lines(content: bytes) -> set[Erasure]:
    erasures = set()
    for line in content.splitlines():
        with suppress(ValidationError):
            erasures.add(Erasure.model_validate_json(line))
    return erasures


def repeat_erasures(log: EventLog, keys: KeyStore, erasures: Iterable[Erasure]) -> int:
    """Erase again whatever of these is back. Returns how many that were."""
    by_key = {one.message or one.user: one for one in erasures}
    repeated = 0
    for erasure in map(by_key.__getitem__, keys.keys(by_key) if by_key else ()):
        if erasure.message is None and (user := keys.user(erasure.user)):
            repeated += bool(destroy_user(log.recorder, user, SYSTEM))
        elif erasure.message and erasure.pair and (pair := keys.pair(erasure.pair)):
            repeated += bool(destroy_message(log.recorder, pair, erasure.message, SYSTEM))
    return repeated
