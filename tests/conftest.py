import os

import pytest
from hypothesis import settings

from tests.support.clock import Clock
from tests.support.instance import Instance
from tests.support.scripted_ollama import ScriptedOllama
from tests.support.servers import running_servers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
        options["database_url"] = options["database_url"] or servers.new_database()
        instances.append(Instance(servers, model, clock, tmp_path, **options))
        return instances[-1]

    yield start_instance
    for instance in instances:
        instance.stop()


@pytest.fixture
def app(start):
    """An instance with no chat model."""
    return start(connector="none")


@pytest.fixture
def chatting(start):
    """An instance whose chat model is the scripted `model`, with no model for other roles."""
    return start(connector="talker")
