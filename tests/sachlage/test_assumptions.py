import pytest

from tests.sachlage.support import objects, thing, update

ASSUMED = update(
    thing("move", gaps=[{"property": "day", "holder": "world", "assumption": "weekend"}])
)
ASKS = "Is it on a weekend?"


@pytest.fixture
def app(start):
    return start(connector="thinker")


def day_of(app):
    """Its value with the speaker, and its assumption."""
    move = objects(app)["move"]
    known = [(one["value"], one["speaker"]) for one in move["known"]]
    return known, [gap["assumption"] for gap in move["open"]]


def test_an_assumption_stays_open_until_the_person_confirms_it(app, script):
    taken_for_known = update(thing("move", {"day": "weekend"}))
    script.turn("I am planning a move.", ASSUMED)
    assert objects(app)["move"]["open"][0]["holder"] == "user"

    prompt = script.turn("Yes, I need boxes.", taken_for_known, reply=ASKS)

    assert 'Only assumed about "move", "day": "weekend". Do not build on it' in prompt
    assert day_of(app) == ([], ["weekend"])
    assert app.get("/sachlage/tova/history", object="move")["values"] == []

    script.turn("Yes, exactly.", taken_for_known)

    assert day_of(app) == ([("weekend", "user")], [])


@pytest.mark.parametrize(
    ("answer", "value", "after"),
    [
        ("No, on a Tuesday.", "Tuesday", ([("Tuesday", "user")], [])),
        ("No, not on a weekend.", "weekend", ([], [None])),
        ("Maybe on a weekend.", "weekend", ([], ["weekend"])),
    ],
)
def test_the_persons_answer_decides_and_not_the_model(app, script, answer, value, after):
    script.turn("I am planning a move.", ASSUMED, reply=ASKS)

    script.turn(answer, update(thing("move", {"day": value})))

    assert day_of(app) == after
