"""The read tables as one pair knew them at one moment."""

from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from psycopg.rows import DictRow

from novaberg.eventstore.database import Database

END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)
START_OF_TIME = datetime(1, 1, 2, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class View:
    """Queries get `%(pair)s` and `%(known_at)s` without asking, and have to filter by both."""

    database: Database
    pair_ref: UUID
    known_at: datetime = END_OF_TIME

    def rows(self, query: str, **parameters: object) -> list[DictRow]:
        return self.database.rows(
            query, {"pair": self.pair_ref, "known_at": self.known_at, **parameters}
        )
