"""API keys, and the record of what admins and auditors did."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from novaberg.domain.events.access import KeyRole
from novaberg.eventstore.database import Database

KEY_ACTOR = "key:"

KeyState = Literal["valid", "expired", "revoked"]

# The instance's own id is blank.
_KEYS = """
    SELECT k.id, k.position, k.role, k.user_ref AS owner, nullif(u.user_id, '') AS user_id,
        k.character_id, k.name, k.known_at AS issued_at, k.expires_at,
        (SELECT min(known_at) FROM api_key_revocations WHERE id = k.id) AS revoked_at
    FROM api_keys k JOIN users u ON u.ref = k.user_ref
"""


@dataclass(frozen=True, slots=True)
class ApiKey:
    id: UUID
    position: int
    role: KeyRole
    owner: UUID
    user_id: str | None
    character_id: str | None
    name: str | None
    issued_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None

    def state(self, now: datetime) -> KeyState:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= now else "valid"


@dataclass(frozen=True, slots=True)
class Access:
    """With `about` and no `user_id`, that user has been erased since."""

    position: int
    known_at: datetime
    actor: str
    role: KeyRole
    method: str
    route: str
    about: UUID | None
    user_id: str | None
    subject_id: UUID | None


def key_by_hash(database: Database, key_hash: str) -> ApiKey | None:
    row = database.row(f"{_KEYS} WHERE k.key_hash = %s", [key_hash])
    return ApiKey(**row) if row else None


def key_by_id(database: Database, key_id: UUID) -> ApiKey | None:
    row = database.row(f"{_KEYS} WHERE k.id = %s", [key_id])
    return ApiKey(**row) if row else None


def list_keys(database: Database, after: int, limit: int) -> list[ApiKey]:
    rows = database.rows(
        f"{_KEYS} WHERE k.position > %s ORDER BY k.position LIMIT %s", [after, limit]
    )
    return [ApiKey(**row) for row in rows]


def accesses(
    database: Database,
    owner: UUID,
    about: UUID | None,
    window: tuple[datetime, datetime],
    after: int,
    limit: int,
) -> list[Access]:
    """Oldest first. Without `about`, all of them."""
    rows = database.rows(
        f"""
        SELECT a.position, a.known_at, a.actor, a.role, a.method, a.route, a.about, u.user_id,
            a.subject_id
        FROM accesses a LEFT JOIN users u ON u.ref = a.about
        WHERE a.{"about" if about else "user_ref"} = %s AND a.position > %s
            AND a.known_at >= %s AND a.known_at < %s
        ORDER BY a.position LIMIT %s
        """,
        [about or owner, after, *window, limit],
    )
    return [Access(**row) for row in rows]
