"""The threads that keep a process working: Dramatiq workers, projections and housekeeping."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Literal

from dramatiq import Worker

from novaberg.bootstrap import Backend
from novaberg.workers.chore import Queue
from novaberg.workers.chores import CHORES
from novaberg.workers.faults import report
from novaberg.workers.living.daily import run_daily
from novaberg.workers.queues import Queues

WorkerKind = Literal["gpu", "cpu"]

# Threads by queue. Those of `gpu` mostly wait for Ollama, which does its own queueing.
THREADS: dict[WorkerKind, dict[Queue, int]] = {"gpu": {"gpu": 8}, "cpu": {"cpu": 2, "code": 3}}
SWEEP_EVERY_S = 2.0
PROJECT_EVERY_S = 0.5
REPAIR_EVERY_S = 5.0
DAILY_RUN_EVERY_S = 86_400.0
IDLE_THREAD_WAKES_MS = 100
# A turn that is cut off after this stays owed, and is run again after the next start.
GRACE_ON_STOP_MS = 3000


@contextmanager
def running_worker(backend: Backend, kind: WorkerKind) -> Iterator[None]:
    with ExitStack() as stack:
        workers: list[Worker] = []
        stack.callback(_stop, workers)
        for queue, threads in THREADS[kind].items():
            queues = Queues(backend)
            worker = Worker(
                queues.broker,
                queues={queue},
                worker_threads=threads,
                worker_timeout=IDLE_THREAD_WAKES_MS,
            )
            worker.start()
            workers.append(worker)
            for chore in CHORES.values():
                if chore.queue == queue:
                    sweep = partial(queues.sweep, chore)
                    stack.enter_context(_every(SWEEP_EVERY_S, f"Sweeping {chore.name}", sweep))
        stack.enter_context(_every(SWEEP_EVERY_S, "The heartbeat", partial(queues.beat, kind)))
        stack.enter_context(_every(SWEEP_EVERY_S, "Dropping what was erased", backend.drop_erased))
        yield


@contextmanager
def running_projections(backend: Backend) -> Iterator[None]:
    def repair() -> None:
        backend.projections.repair()
        backend.vectors.ensure_tables()

    with (
        _every(PROJECT_EVERY_S, "Projecting", backend.projections.catch_up),
        _every(REPAIR_EVERY_S, "Checking the read tables", repair),
        _every(DAILY_RUN_EVERY_S, "The daily run", partial(run_daily, backend)),
        _every(SWEEP_EVERY_S, "Dropping what was erased", backend.drop_erased),
    ):
        yield


def _stop(workers: list[Worker]) -> None:
    """Tell all threads first, so that they wind down side by side."""
    for worker in workers:
        for consumer in worker.consumers.values():
            consumer.stop()
        for thread in worker.workers:
            thread.stop()
    for worker in workers:
        worker.stop(GRACE_ON_STOP_MS)


@contextmanager
def _every(seconds: float, doing: str, action: Callable[[], object]) -> Iterator[None]:
    """Run `action` now and then again and again, whatever it raises. A lasting fault logs once."""
    stop = threading.Event()

    def loop() -> None:
        failing: type[Exception] | None = None
        while True:
            try:
                action()
                failing = None
            except Exception as error:
                if type(error) is not failing and not stop.is_set():
                    report(doing, error)
                failing = type(error)
            if stop.wait(seconds):
                return

    thread = threading.Thread(target=loop, name=doing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(GRACE_ON_STOP_MS / 1000)
