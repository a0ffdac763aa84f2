"""What a key opens, and whether it still does."""

import hmac
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from redis import RedisError

from novaberg.api.problems import ProblemError
from novaberg.bootstrap import Backend
from novaberg.domain.events.access import KeyRole
from novaberg.readmodels.access import KEY_ACTOR, ApiKey, key_by_hash, key_by_id
from novaberg.readmodels.tokens import token_hash

RATE_WINDOW_S = 60


@dataclass(frozen=True, slots=True)
class Grant:
    """None for `user_id` or `character_id` means any."""

    actor: str
    role: KeyRole
    user_id: str | None = None
    character_id: str | None = None

    def require(self, user_id: str, character_id: str | None = None) -> None:
        if self.user_id not in (None, user_id):
            raise ProblemError(403, "The key belongs to another user. Use one for this user_id.")
        if character_id and self.character_id not in (None, character_id):
            raise ProblemError(
                403, "The key belongs to another character. Leave out character_id, or use its key."
            )


# The key from the settings or the home folder. It is in no table, so it cannot be locked out.
FIRST_ADMIN = Grant(f"{KEY_ACTOR}admin", "admin")


def is_first_admin(key: str, admin_key: str) -> bool:
    return hmac.compare_digest(token_hash(key), token_hash(admin_key))


def grant_of_key(backend: Backend, key: str) -> Grant:
    """Nothing is cached, so a revocation holds in every process at once."""
    backend.projections.catch_up("access")
    return _grant(backend, key_by_hash(backend.database, token_hash(key)))


def grant_of_actor(backend: Backend, actor: str) -> Grant:
    """For what outlasts a request: an open socket, or a token that a key issued."""
    if actor == FIRST_ADMIN.actor:
        return FIRST_ADMIN
    backend.projections.catch_up("access")
    return _grant(backend, key_by_id(backend.database, UUID(actor.removeprefix(KEY_ACTOR))))


def count_request(backend: Backend, grant: Grant) -> None:
    """Only user keys have a limit, and none while Redis is away."""
    if grant.role != "user":
        return
    counter, limit = f"{backend.namespace}:rate:{grant.actor}", backend.settings.requests_per_minute
    with suppress(RedisError), backend.redis.pipeline() as pipeline:
        pipeline.set(counter, 0, nx=True, ex=RATE_WINDOW_S)
        pipeline.incr(counter)
        pipeline.ttl(counter)
        _, count, seconds_left = pipeline.execute()
        if count > limit:
            raise ProblemError(
                429,
                f"This key has made more than {limit} requests in a minute. Wait, or have the "
                "operator raise NOVABERG_REQUESTS_PER_MINUTE.",
                {"Retry-After": str(max(seconds_left, 1))},
            )


def _grant(backend: Backend, key: ApiKey | None) -> Grant:
    if key is None:
        raise ProblemError(
            403,
            "The key is not valid. Use the one that `novaberg up` prints, or one from "
            "`novaberg keys add`.",
        )
    if (state := key.state(backend.clock())) != "valid":
        raise ProblemError(403, f"The key is {state}. Get a new one with `novaberg keys add`.")
    return Grant(f"{KEY_ACTOR}{key.id}", key.role, key.user_id, key.character_id)
