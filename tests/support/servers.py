"""The embedded PostgreSQL and Valkey, for tests and benchmarks."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import psycopg

from novaberg.cli.stack.postgres import start_postgres
from novaberg.cli.stack.supervisor import Supervisor
from novaberg.cli.stack.valkey import start_valkey
from novaberg.settings import default_cache


@dataclass
class Servers:
    supervisor: Supervisor
    postgres_url: str
    redis_url: str

    def new_database(self):
        name = f"test_{uuid4().hex}"
        with psycopg.connect(self.postgres_url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.postgres_url.replace("/novaberg?", f"/{name}?")


@contextmanager
def running_servers(home: Path, *, durable=False):
    with Supervisor(home / "run") as supervisor:
        postgres_url = start_postgres(supervisor, home, default_cache(), durable=durable)
        yield Servers(supervisor, postgres_url, start_valkey(supervisor, home, default_cache()))
