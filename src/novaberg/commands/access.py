"""Issuing and revoking API keys, and recording their use."""

import secrets
from datetime import datetime
from uuid import UUID

from novaberg.commands.context import Context
from novaberg.commands.facts import wordless
from novaberg.commands.tokens import TOKEN_BYTES, Issued
from novaberg.domain.errors import InvalidInputError, NotFoundError
from novaberg.domain.events.access import AccessRecorded, KeyIssued, KeyRevoked, KeyRole
from novaberg.domain.identity import check_pair
from novaberg.readmodels.access import key_by_id
from novaberg.readmodels.tokens import token_hash

KEY_PREFIX = "nb_"


def issue_key(
    context: Context,
    actor: str,
    *,
    role: KeyRole,
    user_id: str | None,
    character_id: str | None,
    expires_at: datetime | None,
    name: str | None,
) -> Issued:
    if role == "admin" and (user_id or character_id):
        raise InvalidInputError(
            "An admin key opens everything. Leave out user_id and character_id."
        )
    if user_id is None and (role == "user" or character_id):
        raise InvalidInputError("This key has to belong to a user. Give user_id.")
    if user_id and character_id:
        check_pair(user_id, character_id)
    key = KEY_PREFIX + secrets.token_urlsafe(TOKEN_BYTES)
    issued = KeyIssued(
        role=role,
        key_hash=token_hash(key),
        character_id=character_id,
        expires_at=expires_at,
        name=name,
    )
    draft = wordless(issued, actor)
    owner = context.keys.instance() if user_id is None else context.keys.ensure_user(user_id)
    return Issued(draft.id, key, context.record(owner, [draft]))


def revoke_key(context: Context, key_id: UUID, actor: str) -> int:
    context.projections.catch_up("access")
    key = key_by_id(context.database, key_id)
    owner = context.keys.user(key.owner) if key else None
    if key is None or owner is None:
        raise NotFoundError("There is no such key. GET /admin/keys lists their ids.")
    if key.revoked_at:
        return context.log.recorder.head()
    return context.record(owner, [wordless(KeyRevoked(key_id=key_id), actor)])


def record_access(context: Context, access: AccessRecorded, actor: str) -> None:
    context.log.append(context.keys.instance(), [wordless(access, actor)])
