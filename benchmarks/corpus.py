"""Natural text in any amount, from the LoCoMo conversations in a folder."""

import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.locomo import load_conversations

DISTINCT_TEXTS = 10_000
MESSAGES_PER_SITTING = 20
_SENTENCE = re.compile(r"(?<=[.!?])\s+")


class Corpus:
    def __init__(self, folder: Path) -> None:
        conversations = load_conversations(folder)
        self.questions = [q.text for one in conversations for q in one.questions]
        turns = [message["text"] for one in conversations for message in one.messages]
        chance = random.Random(1)
        chance.shuffle(self.questions)
        # The turns themselves, and then new ones that join the halves of two.
        texts = dict.fromkeys(turns)
        while len(texts) < DISTINCT_TEXTS:
            first, second = (_SENTENCE.split(turn) for turn in chance.sample(turns, 2))
            texts[" ".join(first[: len(first) // 2] + second[len(second) // 2 :])] = None
        self.texts = list(texts)[:DISTINCT_TEXTS]

    def messages(self, start: int, end: int) -> list[dict]:
        """Two speakers, a sitting every six hours. Beyond DISTINCT_TEXTS the texts repeat."""
        first_day = datetime(2021, 1, 1, tzinfo=UTC)
        return [
            {
                "id": f"m{number}",
                "role": ("user", "assistant")[number % 2],
                "text": self.texts[number % DISTINCT_TEXTS],
                "at": (
                    first_day + timedelta(hours=6 * (number // MESSAGES_PER_SITTING))
                ).isoformat(),
                "conversation": str(number // MESSAGES_PER_SITTING),
            }
            for number in range(start, end)
        ]
