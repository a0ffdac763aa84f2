"""Reads LoCoMo conversations (Maharana et al., ACL 2024) as Novaberg messages and questions."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

# Category 5 holds the adversarial questions, which have no answer to find.
ANSWERABLE_CATEGORIES = (1, 2, 3, 4)

_SITTING = re.compile(r"session_(\d+)")
_EVIDENCE_ID = re.compile(r"D\d+:\d+")


@dataclass(frozen=True, slots=True)
class LabelledQuestion:
    text: str
    category: int
    evidence: frozenset[str]


@dataclass(frozen=True, slots=True)
class Conversation:
    name: str
    messages: list[dict[str, str]]
    questions: list[LabelledQuestion]


def load_conversations(folder: Path) -> list[Conversation]:
    """One conversation per JSON file, its messages ready to be posted to the API."""
    files = sorted(Path(folder).glob("*.json"))
    if not files:
        raise FileNotFoundError(
            f"{folder} holds no JSON files. Unpack data/locomo10.zip of snap-research/locomo there."
        )
    return [_load(file) for file in files]


def _load(file: Path) -> Conversation:
    data = json.loads(file.read_bytes())
    messages = _messages(data)
    ids = {message["id"] for message in messages}
    questions = [
        LabelledQuestion(item["question"], item["category"], evidence)
        for item in data["qa"]
        if item["category"] in ANSWERABLE_CATEGORIES
        and (evidence := frozenset(_EVIDENCE_ID.findall(" ".join(item["evidence"]))) & ids)
    ]
    return Conversation(file.stem, messages, questions)


def _messages(data: dict[str, Any]) -> list[dict[str, str]]:
    numbers = sorted(int(match[1]) for key in data if (match := _SITTING.fullmatch(key)))
    return [
        {
            "id": turn["dia_id"],
            "role": "user" if turn["speaker"] == data["speaker_a"] else "assistant",
            "text": turn["text"],
            "at": _moment(data[f"{sitting}_date_time"]).isoformat(),
            "name": turn["speaker"],
            "conversation": sitting,
        }
        for sitting in (f"session_{number}" for number in numbers)
        for turn in data[sitting]
    ]


def _moment(text: str) -> datetime:
    return datetime.strptime(text, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
