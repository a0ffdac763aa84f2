import pytest

from novaberg.ollama.connectors import load_connector
from novaberg.ollama.gateway import Gateway
from tests.support.scripted_ollama import ScriptedOllama


@pytest.fixture
def model_server():
    with ScriptedOllama() as server:
        yield server


@pytest.fixture
def open_gateway(model_server, tmp_path):
    opened = []

    def open_(connector_name="laptop", url=None):
        connector = load_connector(connector_name, tmp_path)
        urls = dict.fromkeys(("gpu", "cpu"), url or model_server.url)
        opened.append(Gateway(lambda: connector, urls))
        return opened[-1]

    yield open_
    for gateway in opened:
        gateway.close()


@pytest.fixture
def gateway(open_gateway):
    return open_gateway()
