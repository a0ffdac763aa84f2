import gc
import os
import sys

import pytest
from hypothesis import settings

from novaberg.cli.home import RunningServer, announced
from novaberg.cli.main import main
from tests.support.clock import Clock
from tests.support.instance import Instance
from tests.support.scripted_ollama import ScriptedOllama
from tests.support.servers import running_servers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Ollama's threads would spin while they wait for one that another test keeps from its core.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# Fewer collections save the tests more time than the memory is worth.
gc.set_threshold(20_000)


def pytest_collection_finish():
    """The collector would walk all that was imported again and again."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _without_the_callers_settings():
    for name in [name for name in os.environ if name.startswith("NOVABERG_")]:
        del os.environ[name]


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """One real PostgreSQL and one real Valkey. Each test gets a database of its own."""
    with running_servers(tmp_path_factory.mktemp("servers")) as running:
        yield running


@pytest.fixture
def model():
    with ScriptedOllama() as server:
        yield server


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def start(servers, model, clock, tmp_path):
    """Starts the API and both workers in this process: `start(connector=…, workers=…)`."""
    instances = []

    def start_instance(**options):
        options.setdefault("database_url", instances[0].database_url if instances else None)
        options["database_url"] = options["database_url"] or servers.prepared_database()
        instances.append(Instance(servers, model, clock, tmp_path, **options))
        return instances[-1]

    yield start_instance
    for instance in instances:
        instance.stop()
    for url in {instance.database_url for instance in instances}:
        servers.drop_database(url)


@pytest.fixture
def app(start):
    """An instance with no chat model."""
    return start(connector="none")


@pytest.fixture
def chatting(start):
    """An instance whose chat model is the scripted `model`, with no model for other roles."""
    return start(connector="talker")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """`command(instance, *arguments)` goes through the real entry point.

    It checks the exit code, and returns what was printed: after a failure, also to stderr.
    """
    home = tmp_path / "client"
    monkeypatch.setenv("NOVABERG_HOME", str(home))

    def run_command(instance, *arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["novaberg", *map(str, arguments)])
        server = RunningServer(
            url=instance.url,
            key=instance.key,
            connector="none",
            ollama_urls=instance.settings.ollama_urls,
            pid=os.getpid(),
        )
        with announced(home, server), pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        assert stopped.value.code == code, printed.err
        return printed.out + (printed.err if code else "")

    return run_command
