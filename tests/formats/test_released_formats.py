import pytest

from novaberg.eventstore.migrations import migrate
from tests.formats.sample import FOLDER, LATER, answers, load, read


def as_far_as_stored(answer, stored):
    """A later release may add fields."""
    if isinstance(stored, dict):
        return {key: as_far_as_stored(answer[key], value) for key, value in stored.items()}
    if isinstance(stored, list) and len(stored) == len(answer):
        return [as_far_as_stored(*both) for both in zip(answer, stored, strict=True)]
    return answer


@pytest.mark.parametrize("number", [1])
def test_a_released_log_opens_whole_with_no_model(start, servers, model, clock, number):
    sample = read(FOLDER / f"format-{number}.json.gz")
    url = servers.new_database()
    migrate(url)
    load(url, sample)
    clock.set(LATER)

    app = start(connector="none", database_url=url)
    app.settle()

    assert app.get("/audit/verify", head=sample["head"])["ok"]
    assert as_far_as_stored(answers(app), sample["answers"]) == sample["answers"]
    assert model.chat_requests == []
    assert app.remember("A new message.")["accepted"] == 1
