"""Erasure: destroy keys and append the tombstone, in one transaction."""

from uuid import UUID

from novaberg.domain.events.envelope import Draft
from novaberg.domain.events.people import MessageForgotten, UserErased
from novaberg.domain.identity import Pair, User
from novaberg.eventstore.codec import encode
from novaberg.eventstore.recorder import SealingRecorder

_DESTROY_WITH_DEPENDENTS = """
    WITH RECURSIVE doomed AS (
        SELECT id FROM data_keys WHERE id = %s
        UNION
        SELECT k.id FROM doomed JOIN data_keys k ON k.sources @> ARRAY[doomed.id]
    )
    DELETE FROM data_keys WHERE id IN (SELECT id FROM doomed) RETURNING id
"""


def destroy_message(
    recorder: SealingRecorder, pair: Pair, message_id: UUID, actor: str
) -> int | None:
    """Returns the tombstone's position, or None if the message's key is gone already."""
    with recorder.appending() as cursor:
        key_ids = [row["id"] for row in cursor.execute(_DESTROY_WITH_DEPENDENTS, [message_id])]
        if not key_ids:
            return None
        cursor.execute(
            "DELETE FROM traces WHERE user_ref = %s AND sources && %s", [pair.user.ref, key_ids]
        )
        tombstone = MessageForgotten(message_id=message_id, key_ids=tuple(sorted(key_ids)))
        draft = Draft(payload=tombstone, observer="user", key_id=None, actor=actor)
        return recorder.seal_and_insert(cursor, [encode(draft, pair.user.ref, pair.ref, None)])


def destroy_user(recorder: SealingRecorder, user: User, actor: str) -> int:
    """The user's pairs, keys, traces and vectors go with their row."""
    with recorder.appending() as cursor:
        cursor.execute("SELECT FROM users WHERE ref = %s FOR UPDATE", [user.ref])
        pairs = cursor.execute(
            "SELECT ref FROM pairs WHERE user_ref = %(user)s"
            " UNION SELECT unnest(pair_refs) FROM arrivals WHERE user_ref = %(user)s",
            {"user": user.ref},
        ).fetchall()
        cursor.execute("DELETE FROM users WHERE ref = %s", [user.ref])
        tombstone = UserErased(pair_refs=tuple(row["ref"] for row in pairs))
        draft = Draft(payload=tombstone, observer="user", key_id=None, actor=actor)
        return recorder.seal_and_insert(cursor, [encode(draft, user.ref, None, None)])
