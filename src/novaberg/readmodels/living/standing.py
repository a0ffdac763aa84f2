"""Whether a memory still holds."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from novaberg.domain.events.living import Gist
from novaberg.domain.facts.canon import HAS_TYPE, IS_A
from novaberg.domain.facts.proposals import Stance
from novaberg.readmodels.fakten import Fakten, topic_of


def outdated(fakten: Fakten, gists: Iterable[Gist], now: datetime) -> set[UUID | None]:
    """Those of their messages that state a fact which was superseded or retracted."""
    stated = [
        one
        for one in fakten.stated_in({gist.message_id for gist in gists if gist.observer == "user"})
        if one.stance == Stance.HOLDS and one.relation not in (HAS_TYPE, IS_A)
    ]
    facts = fakten.facts(set(map(topic_of, stated)))
    holding = {one.id for fact in facts if fact.status(now) != "past" for one in fact.sources}
    return {one.message_id for one in stated if one.id not in holding}
