import pytest

from novaberg.domain.events.envelope import PAYLOAD_TYPES
from novaberg.eventstore.migrations import migrate
from tests.formats.sample import FOLDER, LATER, answers, load, read

SAMPLES = sorted(FOLDER.glob("format-*.json.gz"))


def as_far_as_stored(answer, stored):
    """A later release may add fields."""
    if isinstance(stored, dict):
        return {key: as_far_as_stored(answer[key], value) for key, value in stored.items()}
    if isinstance(stored, list) and len(stored) == len(answer):
        return [as_far_as_stored(*both) for both in zip(answer, stored, strict=True)]
    return answer


@pytest.mark.parametrize("file", SAMPLES, ids=lambda file: file.name)
def test_a_released_log_opens_whole_with_no_model(start, servers, model, clock, file):
    sample = read(file)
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


def test_every_kind_of_event_is_in_a_sample():
    stored = {
        row.split("\t")[2]
        for file in SAMPLES
        for row in read(file)["tables"]["stored_events"].splitlines()
    }
    built_in = {
        name for name, kind in PAYLOAD_TYPES.items() if kind.__module__.startswith("novaberg.")
    }

    assert built_in - stored == set()
