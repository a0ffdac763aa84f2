"""The FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from anyio import to_thread
from fastapi import Depends, FastAPI
from fastapi.openapi.utils import get_openapi

from novaberg.api.gate import OPEN_PATHS, Gate
from novaberg.api.hub import Hub
from novaberg.api.problems import MEDIA_TYPE, Problem, handle_problems
from novaberg.api.roles import authorise
from novaberg.api.routes import (
    admin,
    audit,
    audit_log,
    chat,
    fakten,
    gedaechtnis,
    health,
    jobs,
    keys,
    living,
    people,
    sachlage,
    timeline,
    transfer,
    websocket,
)
from novaberg.bootstrap import Backend
from novaberg.workers.queues import Queues

# Each holds up to three connections, so this keeps the database's pool from running dry.
REQUEST_THREADS = 16
ROUTES = (
    health,
    chat,
    websocket,
    gedaechtnis,
    living,
    fakten,
    timeline,
    sachlage,
    people,
    audit,
    audit_log,
    admin,
    keys,
    jobs,
    transfer,
)


def create_app(backend: Backend, admin_key: str) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = REQUEST_THREADS
        app.state.hub = Hub(backend)
        async with app.state.hub.running():
            yield

    app = FastAPI(
        title="Novaberg",
        version=version("novaberg"),
        lifespan=lifespan,
        dependencies=[Depends(authorise)],
    )
    app.state.backend = backend
    app.state.queues = Queues(backend)
    for module in ROUTES:
        app.include_router(module.router)
    handle_problems(app)
    app.add_middleware(Gate, backend=backend, admin_key=admin_key)
    app.openapi = lambda: _describe(app)  # type: ignore[method-assign]
    return app


def _describe(app: FastAPI) -> dict[str, Any]:
    """Adds what the gate and the error handlers do, which the routes cannot show."""
    if app.openapi_schema is None:
        schema = get_openapi(title=app.title, version=app.version, routes=app.routes)
        components = schema["components"]
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        components["schemas"]["Problem"] = Problem.model_json_schema()
        for unused in ("HTTPValidationError", "ValidationError"):
            components["schemas"].pop(unused, None)
        content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                operation["responses"].pop("422", None)
                operation["responses"]["default"] = {"description": "Error", "content": content}
                operation["security"] = [] if path in OPEN_PATHS else [{"key": []}]
        app.openapi_schema = schema
    return app.openapi_schema
