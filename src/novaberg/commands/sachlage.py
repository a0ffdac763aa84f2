"""The events of a new picture, and the hand-over of its properties to the fact writer."""

from collections.abc import Collection, Sequence
from uuid import UUID, uuid4

from novaberg.commands.context import Context
from novaberg.commands.reading import decide
from novaberg.domain.events.conversation import ModelCall, StageRun
from novaberg.domain.events.envelope import Draft, Observer, Payload
from novaberg.domain.events.sachlage import Picture, PropertyStated, SachlageDrawn, SachlageWorkDone
from novaberg.domain.facts.proposals import Reading
from novaberg.domain.identity import Pair
from novaberg.domain.sachlage.handover import claims_in
from novaberg.domain.sachlage.update import newly_stated
from novaberg.readmodels.fakten import canon, readings
from novaberg.readmodels.messages import Message
from novaberg.readmodels.sachlage_cases import bindings_for


def work_done(
    event_ids: Sequence[UUID],
    stages: Sequence[StageRun] = (),
    calls: Sequence[ModelCall] = (),
    turn_id: UUID | None = None,
) -> Draft:
    done = SachlageWorkDone(event_ids=tuple(event_ids), stages=tuple(stages), calls=tuple(calls))
    return Draft(payload=done, key_id=None, observer="assistant", turn_id=turn_id)


def picture_drafts(
    drawn: SachlageDrawn,
    sources: Collection[UUID],
    before: Sequence[Picture] = (),
    turn_id: UUID | None = None,
) -> list[Draft]:
    """The picture, then its new values. Those rest on fewer messages, so they can outlast it."""

    def own_key(payload: Payload, observer: Observer, keys: Collection[UUID]) -> Draft:
        event_id = uuid4()
        return Draft(
            payload=payload,
            id=event_id,
            key_id=event_id,
            observer=observer,
            turn_id=turn_id,
            sources=tuple(sorted(keys)),
        )

    drafts = [own_key(drawn, "assistant", sources)]
    for matter in drawn.picture.objects:
        for known in newly_stated(matter, before):
            stated = PropertyStated(
                object=matter.name,
                entity_id=matter.entity_id,
                known=known,
                message_id=drawn.message_id,
                said_at=drawn.said_at,
            )
            keys = {*matter.sources, *known.sources}
            drafts.append(own_key(stated, known.speaker or "assistant", keys))
    return drafts


def hand_over(
    context: Context,
    pair: Pair,
    drawn: SachlageDrawn,
    said: Sequence[Message],
    turn_id: UUID | None,
) -> list[Draft]:
    """Inside `context.interpreting`. `said` are the person's new messages, and only those."""
    view, relations = context.view(pair), canon(context.database)
    drafts = []
    for message in said:
        claims = claims_in(drawn.picture, relations, message.text, message.local_time)
        # A reader knows of tense and of endings, so it has the last word on what it has read.
        read = {
            outcome["relation"]
            for reading in (readings(view, message.id) if claims else [])
            for outcome in reading["outcomes"]
        }
        if unread := tuple(claim for claim in claims if claim.relation not in read):
            drafts += decide(
                context,
                pair,
                message,
                Reading(unread),
                kind="sachlage",
                reader=drawn.reader,
                turn_id=turn_id,
                bindings=bindings_for(view, message.said_at),
            )
    return drafts
