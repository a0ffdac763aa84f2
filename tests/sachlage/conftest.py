import pytest

from tests.sachlage.support import Script


@pytest.fixture
def script(app, model):
    return Script(app, model)
