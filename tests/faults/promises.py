"""What has to hold after any faults."""

from collections import Counter

from novaberg.projections.registry import PROJECTIONS
from tests.support.api import eventually
from tests.support.tables import rows_of

# The order for the rebuild is itself recorded in these.
CHANGED_BY_A_REBUILD = ("access", "events", "operations")


def check(cluster, people):
    api = cluster.apis[0]
    api.post("/admin/pixie/pause")
    eventually(lambda: api.post("/admin/pixie/flush")["runs"] >= 0 and api.settle())
    for user in {person.user for person in people}:
        own = [person for person in people if person.user == user]
        each_write_is_there_once(api, user, own)
        each_message_ends_once_and_in_order(api, user, own)
    assert {status for person in people for status, _ in person.statuses} <= {200, 201, 202, 503}
    assert api.get("/audit/verify")["ok"]
    the_tables_equal_a_rebuild(cluster, api)


def listed(api, path, field, **query):
    page = {"next": None}
    while True:
        page = api.get(path, **query | ({"after": page["next"]} if page["next"] else {}))
        yield from page[field]
        if not page["next"]:
            return


def payloads(api, user, *types):
    return list(listed(api, f"/audit/{user}/events", "events", type=list(types)))


def each_write_is_there_once(api, user, people):
    def acknowledged(*kinds):
        return Counter(name for person in people for kind in kinds for name in person.done[kind])

    said = [one["payload"] for one in payloads(api, user, "message.said")]
    assert Counter(one["caller_id"] for one in said if one["role"] == "user") == acknowledged(
        "chat", "ingest"
    )
    facts = [f for f in listed(api, f"/audit/{user}/facts", "facts") if f["relation"] == "likes"]
    assert Counter(fact["object"] for fact in facts for _ in fact["sources"]) == acknowledged(
        "fact"
    )
    entries = (one["payload"]["title"] for one in payloads(api, user, "entry.made"))
    assert Counter(entries) == acknowledged("entry")
    notes = (one["payload"]["name"] for one in payloads(api, user, "note.named"))
    assert Counter(notes) == acknowledged("item")
    for name, per in (("message.rated", ()), ("message.read", ("reader",))):
        made = [one["payload"] for one in payloads(api, user, name)]
        made = Counter(tuple(one[field] for field in ("message_id", *per)) for one in made)
        assert set(made.values()) == {1}, name


def each_message_ends_once_and_in_order(api, user, people):
    said = [
        one for one in payloads(api, user, "message.said") if one["payload"]["channel"] == "chat"
    ]
    asked = [one for one in said if one["payload"]["role"] == "user"]
    endings = payloads(api, user, "turn.answered", "turn.failed")
    ended = [(key, one) for one in endings for key in one["payload"]["message_ids"]]
    assert [key for key, _ in ended] == [one["id"] for one in asked]
    replies = [one["turn_id"] for one in said if one["payload"]["role"] == "assistant"]
    assert replies == [one["turn_id"] for one in endings if one["type"] == "turn.answered"]
    told = {name: answer for person in people for name, answer in person.outcomes.items()}
    for message, (_, ending) in zip(asked, ended, strict=True):
        answer = told[message["payload"]["caller_id"]]
        assert answer["turn_id"] == ending["turn_id"]
        assert ("reply" in answer) == (ending["type"] == "turn.answered")


def the_tables_equal_a_rebuild(cluster, api):
    def tables():
        api.settle()
        compared = (one for one in PROJECTIONS if one.name not in CHANGED_BY_A_REBUILD)
        return {
            table.name: rows_of(cluster, table.name) for one in compared for table in one.tables
        }

    live = tables()
    api.run("rebuild")
    assert tables() == live
