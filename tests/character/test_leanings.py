"""What the character makes of a memory: qualities, fascination and charges; and its curiosity."""

import pytest

from tests.character.support import COMET, DELIGHT, added, direction, stargazer

QUESTION = "What did I see through my telescope?"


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
