"""Short forms for the tests of emotion, character and Praegung."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from novaberg.domain.emotion.mood import Detail, Reading
from novaberg.domain.events.emotion import Perception

NOW = datetime(2026, 1, 1, tzinfo=UTC)
GRIEF = "My old dog Rufus died today and I'm heartbroken!"
SYMPATHY = "I'm heartbroken too, I will miss your dear old dog Rufus so much!"


def days(count):
    return NOW + timedelta(days=count)


def reading(role, emotion="neutral", arousal=0.5, *, at=NOW, points=None, **fields):
    perception = Perception(emotion=emotion, arousal=arousal, **fields)
    return Reading(
        message_id=uuid4(),
        role=role,
        said_at=at,
        reader="test",
        stand_in=False,
        emotion=emotion,
        arousal=arousal,
        stored=Detail(perception=perception, style_points=points or {}).model_dump_json(),
    )


def added(app, reply, user="tova", **query):
    """What each mechanism put into the turn's prompts."""
    words = {}
    for one in app.get(f"/audit/{user}/turns/{reply['turn_id']}", **query)["added"]:
        words[one["mechanism"]] = f"{words.get(one['mechanism'], '')} {one['text']}".strip()
    return words


def direction(app, reply, user="tova", **query):
    return app.get(f"/audit/{user}/turns/{reply['turn_id']}", **query)["direction"]


class Mind:
    """Answers each call by the title of its schema, and keeps the prompts by that title.

    An answer is a value, or a function of the prompt. `reply` stands for free text.
    """

    def __init__(self, model, **answers):
        self.answers = {"reply": "I see."} | answers
        self.prompts = {}
        model.respond = self._respond

    def _respond(self, request):
        schema = request.get("format")
        prompt = "\n".join(message["content"] for message in request["messages"])
        title = schema.get("title") if isinstance(schema, dict) else "reply"
        if title == "reply" and "JSON" in request["messages"][0]["content"]:
            title = "second attempt"
        self.prompts.setdefault(title, []).append(prompt)
        answer = self.answers.get(title, {})
        answer = answer(prompt) if callable(answer) else answer
        return json.dumps(answer) if isinstance(answer, dict) else answer
