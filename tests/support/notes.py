"""An event that only tests know."""

from uuid import uuid4

from novaberg.domain.events.envelope import Draft, Payload


class Noted(Payload):
    event_name = "test.noted"

    text: str


def note(text, **envelope):
    event_id = uuid4()
    defaults = {"id": event_id, "key_id": event_id, "observer": "user"}
    return Draft(payload=Noted(text=text), **(defaults | envelope))
