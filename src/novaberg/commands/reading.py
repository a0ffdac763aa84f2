"""Recording what a reader made of a message."""

import logging
from collections.abc import Mapping, Sequence
from uuid import UUID

from novaberg.commands.context import Context
from novaberg.domain.events.conversation import ModelCall
from novaberg.domain.events.envelope import Draft, Payload
from novaberg.domain.events.knowledge import MessageRead, ReaderKind
from novaberg.domain.facts.proposals import Reading
from novaberg.domain.facts.writer import FactWriter, Source
from novaberg.domain.identity import Pair
from novaberg.domain.reader import RULES_VERSION, read
from novaberg.domain.text.language import detect_language
from novaberg.projections.owed import Work
from novaberg.readmodels import messages, timeline
from novaberg.readmodels.fakten import Fakten
from novaberg.readmodels.messages import Message

logger = logging.getLogger(__name__)

# How far back a pronoun, or the opening of a role play, is looked for.
EARLIER_MESSAGES = 8


def read_by_rules(
    context: Context,
    pair: Pair,
    batch: Sequence[Message],
    *,
    turn_id: UUID | None = None,
    only_if_telling: bool = False,
) -> int:
    """Read the person's messages in order, unless that is done. Returns how many stated something.

    With `only_if_telling`, those that state nothing are left for later, which saves a turn a write.
    """
    view = context.view(pair)
    earlier = messages.said_before(view, batch, EARLIER_MESSAGES)
    readings = [(message, *_read(message, earlier[message.id])) for message in batch]
    if only_if_telling:
        readings = [item for item in readings if item[1] != Reading()]
    if not readings:
        return 0
    telling = 0
    with context.interpreting(pair):
        owed = messages.still_owed(view, Work.RULES, [message.id for message in batch])
        drafts: list[Draft] = []
        for message, reading, failure in readings:
            if message.id not in owed:
                continue
            drafts += decide(
                context,
                pair,
                message,
                reading,
                kind="rules",
                reader=RULES_VERSION,
                failure=failure,
                turn_id=turn_id,
            )
            if reading != Reading():
                # The next message is vetted against what this one stated.
                context.record(pair, drafts)
                telling, drafts = telling + 1, []
        if drafts:
            context.record(pair, drafts)
    return telling


def decide(
    context: Context,
    pair: Pair,
    message: Message,
    reading: Reading,
    *,
    kind: ReaderKind,
    reader: str,
    failure: str | None = None,
    call: ModelCall | None = None,
    turn_id: UUID | None = None,
    bindings: Mapping[str, UUID] | None = None,
) -> list[Draft]:
    """Vet one reading, inside `context.interpreting`. Its events share the message's key."""
    events: list[tuple[UUID, Payload]] = []
    outcomes = []
    if reading != Reading():
        view = context.view(pair)
        fakten = Fakten(view)
        has_events = reading.life_events or any(claim.caused_by for claim in reading.claims)
        source = Source(
            reader=reader,
            said_at=message.local_time,
            message_id=message.id,
            language=context.preferences(pair.user).language
            or detect_language(message.text)
            or "en",
            bindings=bindings or {},
            dropped=timeline.dropped(view, message.id) if has_events else {},
        )
        writer = FactWriter(fakten, fakten.canon, pair.user.derive_id, source)
        before = messages.said_before(view, [message], 1)[message.id] if reading.takes_back else []
        if before:
            stated = fakten.in_all_places(fakten.stated_in([before[0].id]))
            writer.write(reading, stated, timeline.life_events_in(view, before[0].id))
        else:
            writer.write(reading)
        events, outcomes = writer.events, writer.outcomes
    done = MessageRead(
        message_id=message.id,
        kind=kind,
        reader=reader,
        outcomes=tuple(outcomes),
        failure=failure,
        call=call,
    )
    # One reader reads one message once: the stream's id follows from both.
    events.append((pair.derive_id("reading", message.id, kind, reader), done))
    return [
        Draft(
            payload=payload,
            id=event_id,
            key_id=message.id,
            observer="user",
            turn_id=turn_id,
            sources=(message.id,),
        )
        for event_id, payload in events
    ]


def _read(message: Message, earlier: Sequence[Message]) -> tuple[Reading, str | None]:
    try:
        return read(message.text, message.local_time, earlier=[one.text for one in earlier]), None
    except Exception as error:
        # Recorded as a failure, so that one odd message does not hold up all later ones.
        logger.error("The rules reader failed at position %d.", message.position)
        return Reading(), f"The rules reader failed ({type(error).__name__})."
