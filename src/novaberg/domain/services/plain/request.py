"""What the rules make of a plain request."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Request:
    tool: str
    arguments: dict[str, Any]
    words: str  # the part of the message that this request accounts for, exactly as written
