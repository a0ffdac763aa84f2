"""The HTTP server around the application."""

import uvicorn
from fastapi import FastAPI

from novaberg.api.gate import MAX_REQUEST_BYTES

GRACE_ON_STOP_S = 3
KEEP_ALIVE_S = 75


def make_server(app: FastAPI) -> uvicorn.Server:
    # No access log, and nothing below warnings: URLs hold questions and tokens.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        ws_max_size=MAX_REQUEST_BYTES,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=GRACE_ON_STOP_S,
    )
    return uvicorn.Server(config)
