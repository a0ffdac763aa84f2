"""What the character makes of a memory: qualities, fascination and charges; and its curiosity."""

import json

import pytest

from novaberg.domain.character.tables import WHEELS
from tests.character.support import Mind, added, direction
from tests.living.support import segment

COMET = (
    "I watched a comet through my telescope all night, and its tail stretched across half of the"
    " sky above the valley."
)
QUESTION = "What did I see through my telescope?"
DELIGHT = "I love that you watched a comet through your telescope, its tail across the sky!"
VAST = {"complexity": 0.5, "uncertainty": 1, "conflict": 0, "vastness": 1}
VAST |= {"breaking_expectations": 0, "threat": 0}


def stargazer(model, **answers):
    """A mind that keeps `COMET`, and is delighted by it."""

    def salience(prompt):
        text = json.loads(prompt.splitlines()[-1])
        rated = {
            COMET: segment(text, 0.9, text, topics=["comet"]),
            DELIGHT: segment(text, 0.1, "", topics=["comet"], emotion="joy", arousal=0.8),
        }
        return {"segments": [rated.get(text, segment(text, 0.1, ""))]}

    spokes = {name: dict.fromkeys(wheel.weights, 0) for name, wheel in WHEELS.items()}
    defaults = {
        "Salience": salience,
        "Portrait": {"text": "Fond of the night sky, of comets and stars.", "quotes": []},
        "RegardWheel": spokes["regard"] | {"inquisitiveness": 0.6},
        "InitiativeWheel": spokes["initiative"],
        "ProposedQualities": VAST,
        "AdjacentTopics": {"topics": ["the rings of Saturn"]},
    }
    return Mind(model, **defaults | answers)


def test_a_used_memory_gets_qualities_and_a_charge_that_shape_later_turns(start, model, clock):
    app, mind = start(connector="thinker"), stargazer(model)

    def ask_next_day():
        app.flush()
        clock.advance(days=1)
        return app.chat(QUESTION)

    app.chat(COMET)
    mind.answers["reply"] = DELIGHT
    unmarked = ask_next_day()
    marked = ask_next_day()

    (node,) = app.get("/praegung/tova/nodes", known_at=clock.mark())["nodes"]
    assert (node["text"], node["qualities"]["vastness"]) == (COMET, pytest.approx(1, abs=0.02))
    assert [(one["aspect"], one["emotion"]) for one in node["charges"]] == [("", "joy")]
    assert node["net_charge"] > 0
    assert direction(app, unmarked)["fascination"] is None
    assert direction(app, marked)["fascination"] == pytest.approx(node["fascination"], abs=0.01)
    assert "charges" not in added(app, unmarked)
    assert "comet" in added(app, marked)["charges"]
    app.settle()
    assert app.get("/praegung/tova/moments")["moments"][0]["fascination"] > 0

    app.http.patch("/character/tova", json={"mechanisms": {"fascination": False, "charges": False}})
    plain = ask_next_day()
    assert direction(app, plain)["fascination"] is None
    assert direction(app, plain)["stance"]["ask"] != direction(app, marked)["stance"]["ask"]
    assert "charges" not in added(app, plain)
    assert len(mind.prompts["ProposedQualities"]) == 1


def test_a_gap_of_its_own_comes_up_only_near_its_subject(start, model, clock):
    app = start(connector="thinker")
    stargazer(model)
    app.chat(COMET)
    app.flush()
    clock.advance(days=1)

    near = app.chat("I'm so curious about the planets, Saturn looks wonderful tonight!")
    far = app.chat("I'm so curious about baking, this bread smells wonderful!")

    assert "the rings of Saturn" in added(app, near)["curiosity"]
    assert "Saturn" not in added(app, far).get("curiosity", "")
