"""A scripted analysis model, and short forms for what it answers."""

import json

TWO_LENAS = ("My sister Lena lives in Hamburg.", "My neighbour Lena works at Korvex.")


def thing(name, known=None, gaps=(), **fields):
    """`known` maps properties to what the user said. A gap is a property, or its fields."""
    return {
        "name": name,
        "kind": "thing",
        "acute": True,
        "known": [
            {"property": key, "value": value, "speaker": "user"}
            for key, value in (known or {}).items()
        ],
        "open": [{"property": gap} if isinstance(gap, str) else gap for gap in gaps],
        "doubts": [],
    } | fields


def update(*objects, topic="party", subject="A birthday party is being planned."):
    return {"topic": topic, "subject": subject, "aim": "", "manner": "", "objects": list(objects)}


def prompt_of(request):
    return "\n".join(message["content"] for message in request["messages"])


def sachlage(app, **query):
    return app.get("/sachlage/tova", **query)


def objects(app, **query):
    return {one["name"]: one for one in sachlage(app, **query)["objects"]}


class Script:
    """Answers each call by its schema, and keeps the prompts by the schema's title."""

    def __init__(self, app, model):
        self._app = app
        self._answers = {}
        self.prompts = {}
        model.respond = self._respond

    def turn(self, text, picture, *, answers=(), reply="I see.", **body):
        """Chats, waits for the work that follows, and returns the reply's prompt."""
        self.prompts = {}
        self._answers = {
            "reply": reply,
            "SachlageUpdate": json.dumps(picture),
            "SachlageResolution": json.dumps({"answers": list(answers)}),
        }
        self._app.chat(text, **body)
        self._app.settle()
        return self.prompts["reply"][0]

    def _respond(self, request):
        schema = request.get("format")
        streams_reply = request["messages"][-1]["role"] == "user" and set(self.prompts) <= {
            "Routing"
        }
        title = schema["title"] if isinstance(schema, dict) else "reply" if streams_reply else ""
        self.prompts.setdefault(title, []).append(prompt_of(request))
        return self._answers.get(title, "{}")
