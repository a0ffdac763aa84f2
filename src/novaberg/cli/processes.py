"""The two kinds of long-running process: the API with the projections, and a worker."""

import gc
import os
import sys
import threading
from contextlib import ExitStack, suppress

from novaberg.api.app import create_app
from novaberg.api.server import make_server
from novaberg.bootstrap import Backend, open_backend
from novaberg.cli.home import RunningServer, admin_key, announced
from novaberg.cli.network import address_of, listen
from novaberg.cli.signals import stop_on_signals
from novaberg.cli.stack.ollama import find_local_ollama
from novaberg.domain.errors import NovabergError, UnavailableError
from novaberg.domain.reader import read
from novaberg.logs import start_logging
from novaberg.readmodels.messages import latest_pairs
from novaberg.settings import Settings
from novaberg.workers.runtime import WorkerKind, running_projections, running_worker

# Python's default of 5 ms would be added to each of a turn's many short waits for the database
# whenever another thread computes.
THREAD_SWITCH_S = 0.0005
PAIRS_LOADED_AT_START = 3


def run_api(settings: Settings, host: str, port: int, workers: list[WorkerKind]) -> None:
    stop = stop_on_signals()
    settings = _prepare(settings)
    key = admin_key(settings)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        backend = stack.enter_context(open_backend(settings))
        _warm_up(backend)
        threading.Thread(target=_load_indexes, args=[backend], daemon=True).start()
        stack.enter_context(running_projections(backend))
        for kind in workers:
            stack.enter_context(running_worker(backend, kind))
        server = RunningServer(
            url=address_of(host, listener),
            key=key,
            connector=settings.connector,
            ollama_urls=settings.ollama_urls,
            pid=os.getpid(),
        )
        stack.enter_context(announced(settings.home, server))
        http = make_server(create_app(backend, key))
        gc.freeze()
        if not stop.is_set():
            http.run([listener])


def run_worker(settings: Settings, kind: WorkerKind) -> None:
    stop = stop_on_signals()
    with open_backend(_prepare(settings)) as backend:
        _warm_up(backend)
        gc.freeze()
        with running_worker(backend, kind):
            stop.wait()


def _prepare(settings: Settings) -> Settings:
    start_logging(settings.log_format)
    sys.setswitchinterval(THREAD_SWITCH_S)
    if settings.ollama_urls or settings.connector == "none":
        return settings
    return settings.model_copy(update={"ollama_gpu_url": find_local_ollama()})


def _warm_up(backend: Backend) -> None:
    """Load what the first message would otherwise wait for."""
    read("My sister lives in Hamburg since May.", backend.clock().astimezone(backend.default_zone))
    # /health says what is wrong with an embedder, and keyword search works without it.
    with suppress(NovabergError):
        backend.embedders.current().embed_query("Hamburg")


def _load_indexes(backend: Backend) -> None:
    """A large index takes seconds to load, so do it for those most likely to speak next."""
    with suppress(UnavailableError):
        for ref in latest_pairs(backend.database, PAIRS_LOADED_AT_START):
            if pair := backend.keys.pair(ref):
                backend.recall.warm_up(pair)
