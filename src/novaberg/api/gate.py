"""What every request passes first: the key, the limits, and a last resort for errors.

It stands in front of the router, so a route is guarded unless it is listed here.
"""

import re

from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from novaberg.api import console
from novaberg.api.disk import require_room
from novaberg.api.grants import FIRST_ADMIN, Grant, count_request, grant_of_key, is_first_admin
from novaberg.api.json_limits import check_shape, is_plainly_small
from novaberg.api.problems import ProblemError, respond
from novaberg.bootstrap import Backend

MAX_REQUEST_BYTES = 16 << 20
OPEN_PATHS = frozenset({"/", "/health", "/openapi.json", "/docs"})
OPENAPI_FILES = "/docs/static/"
# These routes check a URL token themselves where there is no key.
TOKEN_PATHS = re.compile(r"/ws/[^/]+|/timeline/[^/]+/calendar\.ics")
# Its body goes to disk as it comes.
UPLOAD_PATH = re.compile(r"/admin/users/[^/]+/upload")
MAX_UPLOAD_BYTES = 2 << 30
# No route reads the body of another method.
WRITING = ("POST", "PUT", "PATCH")
# The operator's commands, and MCP, whose writes come by again as routes of their own.
NEED_NO_ROOM = ("/admin/", "/mcp")


class Gate:
    """Leaves the caller in `state.grant`; None means that a URL token has yet to be checked."""

    def __init__(self, app: ASGIApp, backend: Backend, admin_key: str) -> None:
        self._app = app
        self._backend = backend
        self._admin_key = admin_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        started = False

        async def noted(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        try:
            connection = HTTPConnection(scope)
            connection.state.grant = await self._grant(connection)
            if scope["type"] == "http" and scope["method"] in WRITING:
                receive = await self._admit_body(connection, receive)
            await self._app(scope, receive, noted)
        except ClientDisconnect:
            return
        except Exception as error:
            # Caught here, or the server would log the error's message.
            response = respond(error, scope["path"])
            if not started:
                await response(scope, receive, send)

    async def _admit_body(self, connection: HTTPConnection, receive: Receive) -> Receive:
        path = connection.scope["path"]
        is_upload = UPLOAD_PATH.fullmatch(path)
        if is_upload or not path.startswith(NEED_NO_ROOM):
            require_room(self._backend.settings)
        limit = MAX_UPLOAD_BYTES if is_upload else MAX_REQUEST_BYTES
        _check_size(int(connection.headers.get("content-length", 0)), limit)
        counted = _counting(receive, limit)
        if is_upload:
            return counted
        body = await Request(connection.scope, counted).body()
        if not is_plainly_small(body):
            await run_in_threadpool(check_shape, body)
        unread = [{"type": "http.request", "body": body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        return again

    async def _grant(self, connection: HTTPConnection) -> Grant | None:
        path = connection.scope["path"]
        if path in OPEN_PATHS or path.startswith((console.PREFIX, OPENAPI_FILES)):
            return None
        if "token" in connection.query_params and TOKEN_PATHS.fullmatch(path):
            return None
        scheme, _, key = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise ProblemError(
                401,
                "The request has no key. Send the header `Authorization: Bearer KEY` with the key "
                "that `novaberg up` prints.",
                {"WWW-Authenticate": "Bearer"},
            )
        if is_first_admin(key.strip(), self._admin_key):
            return FIRST_ADMIN
        return await run_in_threadpool(self._stored_grant, key.strip())

    def _stored_grant(self, key: str) -> Grant:
        grant = grant_of_key(self._backend, key)
        count_request(self._backend, grant)
        return grant


def _counting(receive: Receive, limit: int) -> Receive:
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        _check_size(received := received + len(message.get("body", b"")), limit)
        return message

    return counted


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ProblemError(413, f"The request is larger than {limit >> 20} MiB. Send it in parts.")
