"""What a route is handed: the backend, the caller, and the pair that it reads or writes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import Depends, Query
from starlette.requests import HTTPConnection

from novaberg.api.fields import PairBody
from novaberg.api.problems import ProblemError
from novaberg.bootstrap import Backend
from novaberg.domain.errors import InvalidInputError, NotFoundError, UnavailableError
from novaberg.domain.events.people import TokenScope
from novaberg.domain.identity import DEFAULT_CHARACTER, Pair
from novaberg.domain.instants import parse_instant, portable
from novaberg.projections.owed import Work
from novaberg.readmodels.messages import first_owed
from novaberg.readmodels.people import preferences
from novaberg.readmodels.tokens import opens
from novaberg.readmodels.view import END_OF_TIME, View
from novaberg.workers.queues import Queues

POLL_S = 0.02
WAIT_FOR_POSITION_S = 5.0
WAIT_FOR_READING_S = 60.0
# Stands for a pair that does not exist, so that reading it finds nothing.
NOBODY = UUID(int=0)


@dataclass(frozen=True, slots=True)
class Caller:
    backend: Backend
    queues: Queues
    actor: str
    character_id: str | None

    def character(self, body: PairBody | None = None) -> str:
        in_body = body.character_id if body else None
        if in_body and self.character_id and in_body != self.character_id:
            raise InvalidInputError("The query and the body name two characters. Give just one.")
        return in_body or (DEFAULT_CHARACTER if self.character_id is None else self.character_id)

    def pair(self, user_id: str, body: PairBody | None = None) -> Pair:
        """Users and pairs come into being with their first write."""
        return self.backend.keys.ensure_pair(user_id, self.character(body))

    def known_pair(self, user_id: str, body: PairBody | None = None) -> Pair:
        if pair := self.backend.keys.find_pair(user_id, self.character(body)):
            return pair
        raise NotFoundError("Nothing is stored for this pair. Check user_id and character_id.")

    def require_token(self, user_id: str, token: str | None, scope: TokenScope) -> None:
        """For the routes that the gate lets through without a key."""
        if self.actor:
            return
        self.backend.projections.catch_up("people")
        pair = self.backend.keys.find_pair(user_id, self.character())
        if not (pair and token and opens(self.backend.view(pair), token, scope)):
            raise ProblemError(
                403,
                "The token does not open this, or was revoked. POST /tokens/USER for a new one.",
            )


async def _caller(connection: HTTPConnection, character_id: str | None = None) -> Caller:
    state = connection.app.state
    return Caller(state.backend, state.queues, connection.state.actor or "", character_id)


Calling = Annotated[Caller, Depends(_caller)]


@dataclass(frozen=True, slots=True)
class Reader:
    """`now` carries the zone that the user had at `known_at`."""

    backend: Backend
    pair: Pair | None
    view: View
    now: datetime
    min_position: int

    @property
    def then(self) -> datetime:
        """Now, or `known_at` if that is earlier. An answer for the past must not move with time."""
        return min(portable(self.now), self.view.known_at).astimezone(self.now.tzinfo)

    def local(self, at: datetime) -> datetime:
        return portable(at.astimezone(self.now.tzinfo))

    def instant(self, name: str, text: str | None, default: datetime) -> datetime:
        return portable(default if text is None else parse_instant(name, text, self.now))

    def is_read(self) -> bool:
        """Whether the rules have read the messages up to `min_position`."""
        return (first_owed(self.view, Work.RULES) or float("inf")) > self.min_position

    def wait_for_facts(self) -> None:
        if self.min_position and not wait_until(self.is_read, WAIT_FOR_READING_S):
            raise UnavailableError(
                "The messages up to min_position have not been read yet. Check in /health that a "
                "cpu worker runs, and try again."
            )


@dataclass(frozen=True, slots=True)
class Read:
    """The query parameters of every read. `open` blocks, so call it in the route's thread."""

    caller: Caller
    user_id: str
    known_at: str | None
    min_position: int

    def open_knowledge(self) -> Reader:
        """With `min_position`, facts and entries show what the messages up to it stated."""
        reader = self.open("messages", "owed", "fakten", "timeline")
        reader.wait_for_facts()
        return reader

    def open(self, *needed: str) -> Reader:
        """Every read sees all that was recorded before it, in the projections that it needs."""
        backend, recorder = self.caller.backend, self.caller.backend.log.recorder
        if self.min_position and not wait_until(
            lambda: recorder.head() >= self.min_position, WAIT_FOR_POSITION_S
        ):
            raise InvalidInputError("The log does not reach min_position. Give a write's position.")
        if self.known_at is not None:
            recorder.wait_for_appends()
        backend.projections.catch_up(*needed)
        pair = backend.keys.find_pair(self.user_id, self.caller.character())
        user = pair.user if pair else backend.keys.find_user(self.user_id)
        user_ref = user.ref if user else NOBODY
        zone = preferences(backend.database, user_ref, backend.default_zone).zone
        known_at = END_OF_TIME
        if self.known_at is not None:
            known_at = parse_instant("known_at", self.known_at, backend.clock().astimezone(zone))
            zone = preferences(backend.database, user_ref, backend.default_zone, known_at).zone
        view = View(backend.database, pair.ref if pair else NOBODY, known_at)
        return Reader(backend, pair, view, backend.clock().astimezone(zone), self.min_position)


async def _read(
    caller: Calling,
    user_id: str,
    known_at: Annotated[str | None, Query(description="as it was known then")] = None,
    min_position: Annotated[int, Query(ge=0, description="wait for this write")] = 0,
) -> Read:
    return Read(caller, user_id, known_at, min_position)


Reading = Annotated[Read, Depends(_read)]


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_S)
    return True
