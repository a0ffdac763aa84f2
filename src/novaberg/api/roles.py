"""Which role may use which route. A route that no rule here opens is for admins alone."""

from collections.abc import Mapping
from contextlib import suppress
from uuid import UUID

from fastapi.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from novaberg.api.grants import Grant
from novaberg.api.problems import ProblemError
from novaberg.bootstrap import Backend
from novaberg.commands.access import record_access
from novaberg.domain.events.access import AccessRecorded, KeyRole

ADMIN_PREFIX = "/admin/"
# Without a user in their path. Those that take one from the body check it when they open the pair.
_OPENED: Mapping[tuple[str, str], tuple[KeyRole, ...]] = {
    ("POST", "/chat"): ("user",),
    ("POST", "/chat/stream"): ("user",),
    ("POST", "/v1/chat/completions"): ("user",),
    ("GET", "/v1/models"): ("user",),
    ("GET", "/v1/models/{model:path}"): ("user",),
    ("POST", "/mcp"): ("user", "auditor"),
    ("GET", "/services"): ("user", "auditor"),
    ("GET", "/characters"): ("user", "auditor"),
    ("GET", "/canon"): ("user", "auditor"),
    ("GET", "/me"): ("user", "auditor"),
    ("GET", "/pairs"): ("user", "auditor"),
    ("GET", "/audit/types"): ("user", "auditor"),
    ("GET", "/audit/verify"): ("auditor",),
    ("GET", "/metrics"): ("auditor",),
    ("GET", "/audit/access"): ("user", "auditor"),
}
# They change and disclose nothing themselves. An MCP tool's reads come by as routes of their own.
_NOT_RECORDED = {("POST", "/admin/settle"), ("GET", "/me"), ("GET", "/metrics"), ("POST", "/mcp")}
# Reads that take everything along.
_ALWAYS_RECORDED = {("GET", "/admin/backup"), ("GET", "/export/{user_id}")}


async def authorise(connection: HTTPConnection) -> None:
    """Runs before every route."""
    grant: Grant | None = connection.state.grant
    if grant is None:
        return  # The gate lets only open routes, and those that check a token, go without a key.
    method, route = connection.scope.get("method", "WEBSOCKET"), connection.scope["route"].path
    if grant.role != "admin" and grant.role not in _roles(method, route):
        raise ProblemError(
            403, f"A key of the role {grant.role} may not do this. Use one with more rights."
        )
    if (user_id := connection.path_params.get("user_id")) is not None:
        grant.require(user_id, connection.query_params.get("character_id"))
    if _is_recorded(grant, method, route):
        backend = connection.app.state.backend
        await run_in_threadpool(_record, backend, grant, method, route, connection.path_params)


def _roles(method: str, route: str) -> tuple[KeyRole, ...]:
    if "{user_id}" not in route or route.startswith(ADMIN_PREFIX):
        return _OPENED.get((method, route), ())
    return ("user", "auditor") if method == "GET" else ("user",)


def _is_recorded(grant: Grant, method: str, route: str) -> bool:
    if (method, route) in _NOT_RECORDED:
        return False
    is_command = route.startswith(ADMIN_PREFIX) and method != "GET"
    return is_command or grant.role == "auditor" or (method, route) in _ALWAYS_RECORDED


def _record(
    backend: Backend, grant: Grant, method: str, route: str, named: Mapping[str, str]
) -> None:
    user = backend.keys.find_user(named["user_id"]) if "user_id" in named else None
    subject_id = None
    for name in ("fact_id", "turn_id", "entity_id", "key_id", "job_id"):
        with suppress(KeyError, ValueError):
            subject_id = UUID(named[name])
    access = AccessRecorded(
        role=grant.role,
        method=method,
        route=route,
        user_ref=user.ref if user else None,
        subject_id=subject_id,
    )
    record_access(backend, access, grant.actor)
