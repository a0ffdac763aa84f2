"""Printing for people and for programs."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ISO_CHARACTERS = {"year": 4, "month": 7, "day": 10, "minute": 16}
PIPED_WIDTH = 200


def plain(text: str) -> str:
    """Stored text must not be able to steer the terminal."""
    return _CONTROL.sub("", text)


def when(at: str | None, precision: str = "minute") -> str:
    return (at or "").replace("T", " ")[: _ISO_CHARACTERS[precision]]


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2, ensure_ascii=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(str(cell))) for cell in row))
    if table.row_count:
        Console(width=None if sys.stdout.isatty() else PIPED_WIDTH).print(table)
    elif empty:
        print(empty)
