"""The HTTP server around the application."""

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from novaberg.api.gate import MAX_REQUEST_BYTES
from novaberg.api.problems import ProblemError, respond

GRACE_ON_STOP_S = 3
KEEP_ALIVE_S = 75


class _Protocol(HttpToolsProtocol):
    def send_400_response(self, msg: str) -> None:
        """What never reaches the application gets a problem too."""
        detail = "The request is not valid HTTP, or its URL is longer than 64 KiB. Correct that."
        response = respond(ProblemError(400, detail, {"Connection": "close"}), "")
        head = [b"HTTP/1.1 400 Bad Request", *map(b": ".join, response.raw_headers)]
        self.transport.write(b"\r\n".join([*head, b"", response.body]))
        self.transport.close()


def make_server(app: FastAPI) -> uvicorn.Server:
    # No access log, and nothing below warnings: URLs hold questions and tokens.
    config = uvicorn.Config(
        app,
        http=_Protocol,
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        ws_max_size=MAX_REQUEST_BYTES,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=GRACE_ON_STOP_S,
    )
    return uvicorn.Server(config)
