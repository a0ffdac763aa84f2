"""What the character and Pixie cost a turn: `python -m benchmarks.companion LOCOMO`.

The scripted model answers one request at a time, as an Ollama with one slot does.
"""

import random
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import count, cycle
from pathlib import Path

from benchmarks.corpus import Corpus
from benchmarks.first_token import MESSAGES, USER, through_novaberg
from benchmarks.stack import Novaberg, running_novaberg
from benchmarks.timing import print_table
from novaberg.domain.character.tables import WHEELS
from novaberg.domain.mechanisms import Mechanism
from tests.pixie.support import researcher
from tests.services.web_support import FakeWeb
from tests.support.api import eventually
from tests.support.scripted_ollama import Answer, ScriptedOllama, _Handler

BLOCKS = 4
TURNS_PER_BLOCK = 15
BACKGROUND_CALL_S = 1.0
ORDERS_PER_BLOCK = 20
PORTRAIT = "Warm, curious and quick to laugh, and fond of making things by hand. " * 8


class OneSlot(ScriptedOllama):
    slot = threading.Lock()

    @property
    def handler(self) -> type[_Handler]:
        class Handler(_Handler):
            def _answer(self, body, answer):
                with OneSlot.slot:
                    super()._answer(body, answer)

        return Handler


def slowly(answer: Callable[[dict], str]) -> Callable[[dict], str | Answer]:
    def respond(request: dict) -> str | Answer:
        schema = request.get("format")
        if not (isinstance(schema, dict) and schema["title"].startswith("Research")):
            return answer(request)
        done = threading.Event()
        threading.Timer(BACKGROUND_CALL_S, done.set).start()
        return Answer(answer(request), wait_before=done)

    return respond


def in_turns(
    novaberg: Novaberg, prompts: Iterator[str], states: Mapping[str, Callable[[], object]]
) -> list[float]:
    """The p50 in each state, in milliseconds. They alternate, and each gets the same prompts."""
    times: dict[str, list[float]] = {name: [] for name in states}
    chance = random.Random(1)
    for _ in range(BLOCKS):
        block = [next(prompts) for _ in range(TURNS_PER_BLOCK + 1)]
        for name, enter in states.items():
            enter()
            taken = []
            for prompt in block:
                # Or each turn would meet Pixie at the same point of its work.
                time.sleep(chance.uniform(0, BACKGROUND_CALL_S))
                taken.append(through_novaberg(novaberg, iter([prompt])) * 1000)
            times[name] += taken[1:]
    return [statistics.median(taken) for taken in times.values()]


def measure(novaberg: Novaberg, corpus: Corpus) -> None:
    api, topics = novaberg.api, (f"subject {number}" for number in count())

    def switch(on: bool) -> None:
        api.http.patch(f"/character/{USER}", json={"mechanisms": dict.fromkeys(Mechanism, on)})
        api.settle()

    def rest() -> None:
        api.post("/admin/pixie/pause")
        eventually(lambda: not api.get("/admin/pixie/status")["running"])

    def saturate() -> None:
        for _ in range(ORDERS_PER_BLOCK):
            api.post(f"/pixie/{USER}/orders", topic=next(topics))
        api.post("/admin/pixie/resume")

    rest()
    questions = cycle(corpus.questions)
    talk = cycle(one["text"] for one in corpus.messages(MESSAGES, MESSAGES + 500))
    character = {"off": lambda: switch(False), "on": lambda: switch(True)}
    rows = [
        (label, f"{without:.1f}", f"{with_it:.1f}", f"{with_it / without:.2f}")
        for label, prompts, states in (
            ("the character, for a question", questions, character),
            ("the character, for a line of talk", talk, character),
            ("Pixie, saturated", questions, {"idle": rest, "busy": saturate}),
        )
        for without, with_it in [in_turns(novaberg, prompts, states)]
    ]
    print_table(("first token", "without, ms", "with, ms", "ratio"), rows)
    outcomes = [run["outcome"] for run in api.get("/admin/pixie/runs", limit=1000)["runs"]]
    print(f"Pixie gave way in {outcomes.count('gave_way')} of {len(outcomes)} runs.")


def main(folder: Path) -> None:
    corpus = Corpus(folder)
    with OneSlot() as model, FakeWeb() as web:
        spokes = {name: dict.fromkeys(wheel.weights, 0.4) for name, wheel in WHEELS.items()}
        researcher(
            model,
            web,
            Portrait={"text": PORTRAIT, "quotes": []},
            LongGoals={"goals": ["Help with the art projects.", "Learn about adoption."]},
            RegardWheel=spokes["regard"],
            InitiativeWheel=spokes["initiative"],
            AdjacentTopics={"topics": corpus.questions[:20]},
        )
        model.respond = slowly(model.respond)
        settings = {name: str(value) for name, value in web.settings().items() if value}
        settings |= {"connector": "thinker", "ollama_gpu_url": model.url, "pixie_tick_s": "0.1"}
        with running_novaberg(**settings) as novaberg:
            novaberg.load(USER, corpus.messages(0, MESSAGES))
            novaberg.api.post(f"/pixie/{USER}/orders", kind="profiles")
            novaberg.api.flush()
            assert novaberg.api.get(f"/character/{USER}")["profiles"]
            measure(novaberg, corpus)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
