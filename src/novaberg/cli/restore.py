"""`novaberg restore`, and `verify` for a backup. Neither needs a running server."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from novaberg.bootstrap import system_clock
from novaberg.cli.fetching import progress_bars
from novaberg.cli.output import counting
from novaberg.cli.stack.folders import home_lock
from novaberg.cli.stack.postgres import start_postgres
from novaberg.cli.stack.supervisor import Supervisor
from novaberg.domain.errors import ConflictError, InvalidInputError, LogDamagedError
from novaberg.eventstore import journal
from novaberg.eventstore.backup.folder import backup_file, backups_in, save_privately
from novaberg.eventstore.backup.manifest import KEPT_TABLES, LOG_TABLE
from novaberg.eventstore.backup.reading import Backup, open_backup
from novaberg.eventstore.backup.restoring import load
from novaberg.eventstore.backup.writing import backup_bytes
from novaberg.eventstore.chain import Verification
from novaberg.eventstore.database import Database
from novaberg.eventstore.journal import Erasure
from novaberg.eventstore.keys import KeyStore
from novaberg.eventstore.log import EventLog
from novaberg.eventstore.migrations import migrating
from novaberg.eventstore.recorder import SealingRecorder
from novaberg.projections.registry import PROJECTIONS
from novaberg.settings import Settings, default_cache

_DERIVED_TABLES = (
    *(table.name for projection in PROJECTIONS for table in projection.tables),
    *("projections", "vectors", "vector_progress", "job_progress", "job_findings"),
    "pause_warnings",
)


@dataclass(frozen=True, slots=True)
class Restored:
    """`replaced` is the backup of what the database held before."""

    events: int
    head: str
    made_at: str
    erasures_repeated: int
    replaced: str | None


def verify_backup(file: Path, head: str | None) -> Verification:
    with open_backup(file) as backup:
        return _verified(backup, head)


def restore(settings: Settings, file: Path, *, replace: bool, sources: Sequence[Path]) -> Restored:
    erasures = _erasures_near(settings, file).union(*map(_erasures_in, sources))
    with open_backup(file) as backup:
        verified = _verified(backup, None)
        if not verified.ok:
            raise LogDamagedError(f"Nothing was restored. {verified.detail}")
        with _database_url(settings) as url:
            with _opened(url) as (database, log):
                replaced = None
                if _is_in_use(database):
                    replaced = _set_aside(settings, database, log, replace)
                    erasures |= _erasures_in(replaced)
            # First, so that the next start repeats them even if this process gets no further.
            journal.add_to_journal(settings.backups, erasures)
            load(backup, url, _DERIVED_TABLES)
            with _opened(url) as (database, log):
                repeated = journal.repeat_erasures(log, KeyStore(database), erasures)
        made_at = backup.manifest.made_at.isoformat()
    return Restored(
        verified.events, verified.head, made_at, repeated, str(replaced) if replaced else None
    )


def _verified(backup: Backup, head: str | None) -> Verification:
    with counting("Verifying", backup.manifest.table(LOG_TABLE).rows) as bar:
        return backup.verify(head, bar.step)


def _is_in_use(database: Database) -> bool:
    """A log in which nobody has said anything yet is not worth a question."""
    if not database.has_tables(*KEPT_TABLES):
        return False
    return database.row("SELECT FROM users WHERE user_id <> '' LIMIT 1") is not None or (
        database.row(f"SELECT FROM {LOG_TABLE} WHERE topic = 'user.erased' LIMIT 1") is not None
    )


def _set_aside(settings: Settings, database: Database, log: EventLog, replace: bool) -> Path:
    if not replace:
        raise ConflictError(
            "This instance has memories of its own. Restore into another NOVABERG_HOME, or add "
            "--replace, which first saves them as a backup."
        )
    file = backup_file(settings.backups, system_clock(), "replaced")
    save_privately(file, backup_bytes(database, log, system_clock()))
    return file


def _erasures_near(settings: Settings, file: Path) -> set[Erasure]:
    found: set[Erasure] = set()
    for folder in {settings.backups, file.resolve().parent}:
        found |= journal.read_journal(folder / journal.FILE_NAME)
        for other in backups_in(folder):
            with suppress(InvalidInputError):
                found |= _erasures_in(other)
    return found


def _erasures_in(file: Path) -> set[Erasure]:
    """A journal, or another backup."""
    if file.suffix == Path(journal.FILE_NAME).suffix and file.is_file():
        return journal.read_journal(file)
    with open_backup(file) as backup:
        return backup.erasures()


@contextmanager
def _database_url(settings: Settings) -> Iterator[str]:
    with ExitStack() as stack:
        stack.enter_context(home_lock(settings.home))
        url = settings.database_url
        if url is None:
            supervisor = stack.enter_context(Supervisor(settings.home / "run"))
            with progress_bars(Console(stderr=True)) as progress:
                url = start_postgres(supervisor, settings.home, default_cache(), progress)
        yield url


@contextmanager
def _opened(url: str) -> Iterator[tuple[Database, EventLog]]:
    with migrating(url) as connection:
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    with closing(Database(url, application="novaberg restore")) as database:
        yield database, EventLog(SealingRecorder(database, system_clock), KeyStore(database))
