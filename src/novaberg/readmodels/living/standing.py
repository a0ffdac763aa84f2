"""Whether a memory still holds."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from novaberg.domain.events.living import Gist
from novaberg.domain.facts.canon import HAS_TYPE, IS_A
from novaberg.domain.facts.proposals import Stance
from novaberg.readmodels.fakten import Fakten, topic_of
from novaberg.readmodels.view import View


def outdated(fakten: Fakten, gists: Collection[Gist], now: datetime) -> set[UUID]:
    """Those of their messages that state a fact which was superseded or retracted.

    A reply states no facts, but it may echo them, so it shares the fate of the message before it.
    """
    rests_on = {gist.message_id: gist.message_id for gist in gists if gist.observer == "user"}
    rests_on |= _answered(fakten.view, {gist.message_id for gist in gists} - rests_on.keys())
    stated = [
        one
        for one in fakten.stated_in(set(rests_on.values()))
        if one.stance == Stance.HOLDS and one.relation not in (HAS_TYPE, IS_A)
    ]
    facts = fakten.facts(set(map(topic_of, stated)))
    holding = {one.id for fact in facts if fact.status(now) != "past" for one in fact.sources}
    stale = {one.message_id for one in stated if one.id not in holding}
    return {message_id for message_id, source in rests_on.items() if source in stale}


def _answered(view: View, reply_ids: Collection[UUID]) -> dict[UUID, UUID]:
    if not reply_ids:
        return {}
    rows = view.rows(
        """
        SELECT reply.id, before.id AS answered FROM messages reply, LATERAL (
            SELECT id FROM messages WHERE pair_ref = %(pair)s AND position < reply.position
            ORDER BY position DESC LIMIT 1
        ) before WHERE reply.id = ANY(%(ids)s)
        """,
        ids=list(reply_ids),
    )
    return {row["id"]: row["answered"] for row in rows}
