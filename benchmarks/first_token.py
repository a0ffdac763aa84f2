"""The time that Novaberg adds before the first token: `python -m benchmarks.first_token LOCOMO`."""

import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import httpx

from benchmarks.baseline import Baseline
from benchmarks.corpus import Corpus
from benchmarks.stack import Novaberg, running_novaberg
from benchmarks.timing import medians, print_table
from tests.support.api import Api
from tests.support.scripted_ollama import ScriptedOllama

USER = "speaker"
MESSAGES = 10_000
ROUNDS = 60
IDLE_ROUNDS = 7
IDLE_S = 5.0
STATEMENTS = [
    f"My friend {name} lives in {town}."
    for name in ("Ida", "Omar", "Wen")
    for town in ("Ulm", "Graz", "Cork")
]


def time_to_first_token(api: Api, user: str, prompt: str) -> float:
    started = time.perf_counter()
    events = [(name, time.perf_counter()) for name, _ in api.stream(prompt, user=user)]
    return next(at for name, at in events if name == "token") - started


def through_novaberg(novaberg: Novaberg, prompts: Iterator[str]) -> float:
    """A person reads the reply before they go on, so each turn's aftermath is waited for."""
    seconds = time_to_first_token(novaberg.api, USER, next(prompts))
    novaberg.api.settle()
    return seconds


def directly(client: httpx.Client, request: dict) -> float:
    started = time.perf_counter()
    with client.stream("POST", "/api/chat", json=request) as response:
        times = [time.perf_counter() - started for _ in response.iter_lines()]
    return times[0]


def measure(novaberg: Novaberg, model: ScriptedOllama, corpus: Corpus) -> None:
    baseline = Baseline(novaberg, USER)
    questions, statements = cycle(corpus.questions), cycle(STATEMENTS)
    rows = []
    with httpx.Client(base_url=model.url, trust_env=False) as client:
        for label, prompts, rounds, pause_s in (
            ("a question", questions, ROUNDS, 0.0),
            (f"a question, after {IDLE_S:g} s idle", questions, IDLE_ROUNDS, IDLE_S),
            ("a message that states a fact", statements, ROUNDS, 0.0),
        ):
            p50 = medians(
                {"novaberg": partial(through_novaberg, novaberg, prompts)},
                rounds,
                pause_s=pause_s,
            ) | medians(
                {
                    "direct": lambda: directly(client, model.chat_requests[-1]),
                    "baseline": lambda: baseline.search(next(questions)),
                },
                ROUNDS,
            )
            added = p50["novaberg"] - p50["direct"]
            rows.append(
                (label, f"{added:.1f}", f"{p50['baseline']:.1f}", f"{added / p50['baseline']:.2f}")
            )
    print_table(("turn", "added, ms", "baseline, ms", "ratio"), rows)


def main(folder: Path) -> None:
    corpus = Corpus(folder)
    with (
        ScriptedOllama() as model,
        running_novaberg(connector="talker", ollama_gpu_url=model.url) as novaberg,
    ):
        novaberg.load(USER, corpus.messages(0, MESSAGES))
        novaberg.api.settle()
        measure(novaberg, model, corpus)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
