"""`novaberg models costs`, and the booking of calls that a command makes itself."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from novaberg.cli.client import AsJson, Client, Json
from novaberg.cli.output import print_json, print_table
from novaberg.domain.errors import NovabergError

if TYPE_CHECKING:
    from novaberg.domain.events.operations import ModelCalled
    from novaberg.ollama.metering import Book

CALLS_PER_REQUEST = 500


class By(StrEnum):
    MODEL = "model"
    CALLER = "caller"
    ROLE = "role"
    PROVIDER = "provider"
    OUTCOME = "outcome"
    DAY = "day"
    MONTH = "month"


def costs(
    by: Annotated[By, typer.Option(help="What to sum by.")] = By.MODEL,
    start: Annotated[str | None, typer.Option("--from", help="A date or time.")] = None,
    end: Annotated[str | None, typer.Option("--to", help="A date or time, exclusive.")] = None,
    turn: Annotated[str | None, typer.Option(help="Only the calls for this turn id.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the tokens and USD that the chat models have used."""
    query = {"by": by.value, "from": start, "to": end, "turn_id": turn}
    answer = Client().call("GET", "admin", "costs", body=None, **query)
    total = answer["total"]
    if as_json:
        print_json(answer)
        return
    if not total["calls"]:
        print("No model calls.")
        return
    rows = [*(_row(group["key"], group) for group in answer["groups"]), _row("total", total)]
    print_table((by.value, "calls", "failed", "tokens in", "tokens out", "USD"), rows)
    if total["unpriced"]:
        print(f"Calls at the default remote price: {total['unpriced']}. Give the model a `price`.")
    if total["estimated"]:
        print(f"Calls with estimated tokens, which err on the high side: {total['estimated']}.")


@contextmanager
def booked_on_the_server() -> Iterator["Book"]:
    """A command has no log of its own, so it hands its calls over at its end, however it ends."""
    calls: list[ModelCalled] = []
    try:
        yield calls.append
    finally:
        try:
            while calls:
                batch = [call.model_dump(mode="json") for call in calls[:CALLS_PER_REQUEST]]
                Client().call("POST", "admin", "costs", "calls", body={"calls": batch})
                del calls[:CALLS_PER_REQUEST]
        except NovabergError as error:
            if usd := sum(call.usd for call in calls):
                print(f"Calls for {usd:.6f} USD are not booked. {error}", file=sys.stderr)


def _row(key: str, group: Json) -> tuple[object, ...]:
    counts = (group[name] for name in ("calls", "failed", "input_tokens", "output_tokens"))
    return (key, *counts, f"{group['usd']:.6f}")
