"""A user's language and time zone, and URL tokens."""

from dataclasses import asdict
from datetime import datetime
from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, Field

from novaberg.api.access import NOBODY, Calling, Reading
from novaberg.api.fields import PairBody, Recorded, ShortText
from novaberg.commands.people import configure, configure_pair
from novaberg.commands.tokens import issue_token, revoke_token
from novaberg.domain.events.conversation import Mode
from novaberg.domain.events.people import PairConfigured, TokenScope, UserConfigured
from novaberg.domain.text.language import Language
from novaberg.readmodels.people import mode_of, preferences
from novaberg.readmodels.tokens import valid_tokens

router = APIRouter(tags=["people"])


class UserSettings(BaseModel):
    language: Language | None = Field(default=None, description="unset, the one that they write in")
    timezone: ShortText | None = Field(default=None, description="unset, NOVABERG_TIMEZONE")


class PairSettings(BaseModel):
    mode: Mode | None = Field(default=None, description="unset, NOVABERG_MODE")


class PairSettingsIn(PairSettings, PairBody):
    pass


class TokenIn(PairBody):
    scope: TokenScope


class TokenIssued(Recorded):
    id: UUID
    token: str = Field(description="shown only now")


class TokenOut(BaseModel):
    id: UUID
    scope: TokenScope
    recorded_at: datetime


class TokensOut(BaseModel):
    tokens: list[TokenOut]


@router.get("/users/{user_id}/settings")
def get_settings(read: Reading) -> UserSettings:
    reader = read.open("people")
    backend = reader.backend
    user = backend.keys.find_user(read.user_id)
    found = preferences(
        backend.database, user.ref if user else NOBODY, backend.default_zone, reader.view.known_at
    )
    return UserSettings(language=found.language, timezone=found.zone.key)


@router.put("/users/{user_id}/settings")
def put_settings(user_id: str, body: UserSettings, caller: Calling) -> Recorded:
    """They hold for all of the user's characters, and for what is said from now on."""
    settings = UserConfigured(**body.model_dump())
    return Recorded(position=configure(caller.backend, user_id, settings, caller.actor))


@router.get("/pairs/{user_id}/settings")
def get_pair_settings(read: Reading) -> PairSettings:
    return PairSettings(mode=mode_of(read.open("people").view) or read.caller.backend.settings.mode)


@router.put("/pairs/{user_id}/settings")
def put_pair_settings(user_id: str, body: PairSettingsIn, caller: Calling) -> Recorded:
    """They hold for the messages from now on that do not choose for themselves."""
    pair, settings = caller.pair(user_id, body), PairConfigured(mode=body.mode)
    return Recorded(position=configure_pair(caller.backend, pair, settings, caller.actor))


@router.post("/tokens/{user_id}", status_code=201)
def add_token(user_id: str, body: TokenIn, caller: Calling) -> TokenIssued:
    """A token for the URL of the pair's WebSocket or calendar feed. It opens nothing else."""
    pair = caller.pair(user_id, body)
    return TokenIssued(**asdict(issue_token(caller.backend, pair, body.scope, caller.actor)))


@router.get("/tokens/{user_id}")
def list_tokens(read: Reading) -> TokensOut:
    reader = read.open("people")
    return TokensOut(
        tokens=[
            TokenOut(id=token.id, scope=token.scope, recorded_at=reader.local(token.known_at))
            for token in valid_tokens(reader.view)
        ]
    )


@router.delete("/tokens/{user_id}/{token_id}")
def remove_token(user_id: str, token_id: UUID, caller: Calling) -> Recorded:
    pair = caller.known_pair(user_id)
    return Recorded(position=revoke_token(caller.backend, pair, token_id, caller.actor))
