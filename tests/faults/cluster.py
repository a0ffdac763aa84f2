"""Novaberg's parts as processes of their own, on shared servers."""

import signal
from contextlib import ExitStack, contextmanager, suppress

import httpx
import psycopg
from psycopg.rows import dict_row

from novaberg.cli.network import address_of, listen
from tests.support.api import Api, eventually
from tests.support.instance import KEY, write_connectors
from tests.support.launch import START_S, Running


class Cluster:
    """`parts` are named api1, gpu1, cpu1, api2 and so on. Each has a home of its own."""

    def __init__(self, folder, database_url, **settings):
        self._folder, self.database_url = folder, database_url
        self._settings = {"database_url": database_url, "admin_key": KEY} | settings
        self._ports, self.parts, self.apis = {}, {}, []

    def start(self, name):
        home = self._folder / name
        write_connectors(home)
        if name.startswith("api") and name not in self._ports:
            with listen("127.0.0.1", 0) as free:
                self._ports[name] = str(free.getsockname()[1])
                self.apis.append(Api(address_of("127.0.0.1", free), KEY))
        is_api = name in self._ports
        arguments = (
            ("api", "--port", self._ports[name]) if is_api else ("worker", "--queue", name[:3])
        )
        self.parts[name] = Running(home, *arguments, **self._settings)

    def kill(self, name):
        self.parts[name].stop(signal.SIGKILL)

    def restart_the_dead(self):
        """As systemd or Compose would."""
        for name, part in list(self.parts.items()):
            if part.process.poll() is not None:
                part.stop()
                self.start(name)

    def wait_until_healthy(self):
        def is_healthy(api):
            with suppress(httpx.TransportError):
                return api.http.get("/health").json()["status"] == "ok"

        eventually(lambda: all(map(is_healthy, self.apis)), START_S)

    def sql(self, query, parameters=None):
        with psycopg.connect(self.database_url, autocommit=True, row_factory=dict_row) as db:
            cursor = db.execute(query, parameters)
            return cursor.fetchall() if cursor.description is not None else None

    def logs(self):
        return "\n".join(part.output.read_text() for part in self.parts.values())


@contextmanager
def running_cluster(folder, database_url, copies, **settings):
    cluster = Cluster(folder, database_url, **settings)
    with ExitStack() as stack:
        stack.callback(lambda: [cluster.kill(name) for name in cluster.parts])
        for number in range(1, copies + 1):
            for kind in ("api", "gpu", "cpu"):
                cluster.start(f"{kind}{number}")
        cluster.wait_until_healthy()
        yield cluster
