"""Numbered changes to the log's and the key store's tables. Add new files; never edit one.

Read tables need none: a projection with a new version is rebuilt.
"""

from importlib.resources import files

import psycopg

from novaberg.domain.errors import SetupError

_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('novaberg.migrations', 0))"


def migrate(url: str) -> list[int]:
    """Apply what is missing, all or nothing, and return the numbers applied."""
    scripts = {
        int(file.name.partition("_")[0]): file
        for file in files(__name__).iterdir()
        if file.name.endswith(".sql")
    }
    try:
        with psycopg.connect(url, connect_timeout=10) as connection:
            connection.execute(_LOCK)
            connection.execute(
                "CREATE TABLE IF NOT EXISTS migrations"
                " (number int PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
            )
            applied = {number for (number,) in connection.execute("SELECT number FROM migrations")}
            if applied - scripts.keys():
                raise SetupError(
                    "The database was written by a newer Novaberg. Install that release again."
                )
            missing = sorted(scripts.keys() - applied)
            for number in missing:
                connection.execute(scripts[number].read_bytes())
                connection.execute("INSERT INTO migrations (number) VALUES (%s)", [number])
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]
        raise SetupError(
            f"PostgreSQL cannot be prepared: {cause}. Check NOVABERG_DATABASE_URL: the server has "
            "to run and to offer the extension pgvector, and the user has to own the database."
        ) from None
    return missing
