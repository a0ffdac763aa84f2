import pytest

from tests.importing.support import Memory


@pytest.fixture
def memory(tmp_path):
    return Memory(tmp_path)
