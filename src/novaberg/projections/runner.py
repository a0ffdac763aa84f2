"""The one runner of all projections: batched, versioned, and proof against a bad event.

Any process may advance the projections. They take turns through a lock in the database, so
whoever needs current tables brings them up to date instead of waiting for somebody else.
"""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import psycopg

from novaberg.domain.errors import UnavailableError
from novaberg.domain.events.envelope import Event
from novaberg.eventstore.database import Connection, Database
from novaberg.eventstore.log import EventLog, Page, Unreadable
from novaberg.projections.projection import Projection

logger = logging.getLogger(__name__)

EVENTS_PER_BATCH = 1000
_SIDE_SCHEMA = "rebuild"
# Read tables can be made again, so their commits need not wait for the disk.
_TAKE_TURN = """
    SELECT set_config('synchronous_commit', 'off', true),
        pg_advisory_xact_lock(hashtextextended('novaberg.projections', 0))
"""
_POSITIONS = """
    CREATE TABLE IF NOT EXISTS projections (
        name text PRIMARY KEY, version int NOT NULL, position bigint NOT NULL, problem text
    )
"""


@dataclass(frozen=True, slots=True)
class Status:
    """`lag` is in positions. With a `problem`, the projection stands before a bad event."""

    name: str
    version: int
    position: int
    lag: int
    problem: str | None


@dataclass(frozen=True, slots=True)
class _Progress:
    position: int
    problem: str | None = None


class ProjectionRunner:
    def __init__(
        self, database: Database, log: EventLog, projections: Sequence[Projection]
    ) -> None:
        self._database = database
        self._log = log
        self.projections = {projection.name: projection for projection in projections}
        self._one_thread = threading.Lock()
        self._logged: dict[str, str | None] = {}

    def statuses(self) -> list[Status]:
        rows = self._database.rows(
            "SELECT name, version, position, problem,"
            " (SELECT coalesce(max(notification_id), 0) FROM stored_events) - position AS lag"
            " FROM projections WHERE name = ANY(%s) ORDER BY name",
            [list(self.projections)],
        )
        return [Status(**row) for row in rows]

    def catch_up(self, *needed: str) -> None:
        """Project everything recorded so far. Raises if one of the `needed` is stuck."""
        statuses = self.statuses()
        head = max((status.position + status.lag for status in statuses), default=0)
        positions = {status.name: _Progress(status.position, status.problem) for status in statuses}
        while any(not at.problem and at.position < head for at in positions.values()):
            positions = self._advance()
        for name in needed:
            if problem := positions.get(name, _Progress(0, "It is being rebuilt.")).problem:
                raise UnavailableError(f"The projection {name} is not current. {problem}")

    def repair(self) -> None:
        """Rebuild what is missing or of another version, and let what is stuck try again."""
        with self._turn() as connection:
            connection.execute(_POSITIONS)
            connection.execute("UPDATE projections SET problem = NULL WHERE problem IS NOT NULL")
        for projection in self.projections.values():
            if not self._is_intact(projection):
                with self._database.lock("novaberg.rebuild"):
                    if not self._is_intact(projection):
                        self._rebuild(projection)
        self.catch_up()

    def _is_intact(self, projection: Projection) -> bool:
        row = self._database.row(
            "SELECT FROM projections WHERE name = %s AND version = %s AND NOT EXISTS"
            " (SELECT FROM unnest(%s::text[]) AS t WHERE to_regclass(t) IS NULL)",
            [projection.name, projection.version, [table.name for table in projection.tables]],
        )
        return row is not None

    @contextmanager
    def _turn(self) -> Iterator[Connection]:
        with self._one_thread, self._database.connection() as connection, connection.transaction():
            connection.execute(_TAKE_TURN)
            yield connection

    def _advance(self) -> dict[str, _Progress]:
        """One batch for those furthest behind. Rows and positions commit together."""
        with self._turn() as connection:
            positions = {
                row["name"]: _Progress(row["position"], row["problem"])
                for row in connection.execute("SELECT * FROM projections")
                if (known := self.projections.get(row["name"])) and known.version == row["version"]
            }
            running = {name: at.position for name, at in positions.items() if not at.problem}
            start = min(running.values(), default=0)
            page = self._log.read(start, EVENTS_PER_BATCH) if running else Page([], start)
            due = {name: _after(at, page) for name, at in running.items() if at < page.end}
            moved = self._project_all(connection, due)
            if moved:
                connection.execute(
                    "UPDATE projections p SET position = m.position, problem = m.problem"
                    " FROM unnest(%s::text[], %s::bigint[], %s::text[]) m(name, position, problem)"
                    " WHERE p.name = m.name",
                    [
                        list(moved),
                        [at.position for at in moved.values()],
                        [at.problem for at in moved.values()],
                    ],
                )
        for name, at in moved.items():
            if at.problem and at.problem != self._logged.get(name):
                logger.error("Projection %s: %s", name, at.problem)
            self._logged[name] = at.problem
        return positions | moved

    def _project_all(self, connection: Connection, due: dict[str, Page]) -> dict[str, _Progress]:
        """All under one savepoint, which saves a turn its round trips; apart only if that fails."""
        work = [(self.projections[name], page) for name, page in due.items()]
        if _try(connection, [(one, _wanted(one, page)) for one, page in work]) is None:
            return {name: _Progress(page.end) for name, page in due.items()}
        return {one.name: _project(connection, one, page) for one, page in work}

    def _rebuild(self, projection: Projection) -> None:
        """Fill new tables beside the live ones, then swap them in one transaction."""
        at = _Progress(0)
        with self._beside() as connection:
            connection.execute(f"DROP SCHEMA IF EXISTS {_SIDE_SCHEMA} CASCADE")
            connection.execute(f"CREATE SCHEMA {_SIDE_SCHEMA}")
            for table in projection.tables:
                table.create(connection)
        while not at.problem and (page := self._read_after(at)):
            with self._beside() as connection:
                at = _project(connection, projection, page)
        with self._turn() as connection:
            # What was recorded since the last page, so that readers never step back in time.
            connection.execute(f"SET LOCAL search_path = {_SIDE_SCHEMA}, public")
            while not at.problem and (page := self._read_after(at)):
                at = _project(connection, projection, page)
            for table in projection.tables:
                connection.execute(f"DROP TABLE IF EXISTS public.{table.name}")
                connection.execute(f"ALTER TABLE {_SIDE_SCHEMA}.{table.name} SET SCHEMA public")
            connection.execute(f"DROP SCHEMA {_SIDE_SCHEMA}")
            connection.execute("DELETE FROM projections WHERE name = %s", [projection.name])
            connection.execute(
                "INSERT INTO projections VALUES (%s, %s, %s, %s)",
                [projection.name, projection.version, at.position, at.problem],
            )
        if at.position:
            logger.info(
                "Rebuilt the projection %s up to position %d.", projection.name, at.position
            )

    def _read_after(self, at: _Progress) -> Page | None:
        page = self._log.read(at.position, EVENTS_PER_BATCH)
        return page if page.end > at.position else None

    @contextmanager
    def _beside(self) -> Iterator[Connection]:
        with self._database.connection() as connection, connection.transaction():
            connection.execute(f"SET LOCAL search_path = {_SIDE_SCHEMA}, public")
            connection.execute("SET LOCAL synchronous_commit = off")
            yield connection


def _after(position: int, page: Page) -> Page:
    return Page([entry for entry in page.entries if entry.position > position], page.end)


def _wanted(projection: Projection, page: Page) -> list[Event | Unreadable]:
    names = projection.event_names
    return [
        entry
        for entry in page.entries
        if (entry.name if isinstance(entry, Unreadable) else entry.payload.event_name) in names
    ]


def _project(connection: Connection, projection: Projection, page: Page) -> _Progress:
    """Apply the page, or as much of it as comes before the first bad event."""
    entries = _wanted(projection, page)
    if _try(connection, [(projection, entries)]) is None:
        return _Progress(page.end)
    for entry in entries:
        if cause := _try(connection, [(projection, [entry])]):
            return _Progress(
                entry.position - 1, f"It stopped at position {entry.position}. {cause}"
            )
    return _Progress(page.end)


def _try(
    connection: Connection, work: Sequence[tuple[Projection, Sequence[Event | Unreadable]]]
) -> str | None:
    """Apply all of it or, with the cause as the result, none."""
    for _, entries in work:
        if unreadable := [entry for entry in entries if isinstance(entry, Unreadable)]:
            return unreadable[0].problem
    try:
        with connection.transaction():
            for projection, entries in work:
                projection.apply(connection, [one for one in entries if isinstance(one, Event)])
    except psycopg.OperationalError:
        raise
    except psycopg.errors.UndefinedTable:
        return "A table of it is missing and will be rebuilt. Try again shortly."
    except Exception as error:
        # Only the class: the message may quote the event.
        return f"The event cannot be applied ({type(error).__name__}). Update Novaberg."
    return None
