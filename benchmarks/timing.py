"""Timing several things in turn, so that all of them meet the same machine."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence

WARM_UP_ROUNDS = 3


def medians(
    subjects: Mapping[str, Callable[[], object]], rounds: int, *, pause_s: float = 0.0
) -> dict[str, float]:
    """The p50 of each in milliseconds. One that returns a float has timed itself, in seconds."""
    times: dict[str, list[float]] = {name: [] for name in subjects}
    for number in range(rounds if pause_s else rounds + WARM_UP_ROUNDS):
        for name, subject in subjects.items():
            time.sleep(pause_s)
            started = time.perf_counter()
            result = subject()
            elapsed = result if isinstance(result, float) else time.perf_counter() - started
            if pause_s or number >= WARM_UP_ROUNDS:
                times[name].append(elapsed * 1000)
    return {name: statistics.median(values) for name, values in times.items()}


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    for row in (headings, ["-"] * len(headings), *rows):
        print("|" + "|".join(map(str, row)) + "|", flush=True)
