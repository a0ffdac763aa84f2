"""The URL tokens of a pair."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from uuid import UUID

from novaberg.domain.events.people import TokenScope
from novaberg.readmodels.view import View


@dataclass(frozen=True, slots=True)
class UrlToken:
    id: UUID
    scope: TokenScope
    token_hash: str
    issuer: str
    known_at: datetime


def token_hash(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def valid_tokens(view: View) -> list[UrlToken]:
    rows = view.rows(
        "SELECT id, scope, token_hash, issuer, known_at FROM url_tokens WHERE pair_ref = %(pair)s"
        " ORDER BY position"
    )
    return [UrlToken(**row) for row in rows]


def issuer_of(view: View, token: str, scope: TokenScope) -> str | None:
    """None if the token does not open that."""
    wanted = (scope, token_hash(token))
    matching = (one for one in valid_tokens(view) if (one.scope, one.token_hash) == wanted)
    return next((one.issuer for one in matching), None)
