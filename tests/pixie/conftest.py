import pytest

from tests.services.web_support import FakeWeb


@pytest.fixture
def web():
    with FakeWeb() as server:
        yield server
