"""LoCoMo recall@10 through the HTTP API: `python -m benchmarks.recall_quality LOCOMO`."""

import statistics
import sys
from collections import Counter
from pathlib import Path

from benchmarks.locomo import load_conversations
from benchmarks.stack import running_novaberg
from benchmarks.timing import print_table
from novaberg.readmodels.recall.index import Signals

TOP = 10
FUSION_DEPTH = 50
FUSION_K = 60


def main(folder: Path) -> None:
    conversations = load_conversations(folder)
    shares: dict[str, dict[str, list[float]]] = {}
    with running_novaberg(connector="none") as novaberg:
        for conversation in conversations:
            novaberg.load(conversation.name, conversation.messages)
        novaberg.api.settle()
        for conversation in conversations:
            for question in conversation.questions:
                for label, ids in rankings(novaberg.api, conversation.name, question.text).items():
                    evidence = set(question.evidence)
                    share = len(evidence.intersection(ids[:TOP])) / len(evidence)
                    shares.setdefault(label, {}).setdefault(conversation.name, []).append(share)
    rows = [
        (
            label,
            f"{statistics.mean(share for one in each.values() for share in one):.3f}",
            *(f"{statistics.mean(one):.3f}" for one in each.values()),
        )
        for label, each in shares.items()
    ]
    print(f"{sum(len(one.questions) for one in conversations)} questions")
    print_table(("ranking", "all", *(one.name for one in conversations)), rows)


def rankings(api, user: str, question: str) -> dict[str, list[str]]:
    def ids(without, limit=TOP):
        found = api.recall(question, user=user, limit=limit, without=list(without))
        return [memory["message_id"] for memory in found["memories"]]

    signals = Signals.names()
    keywords, meaning = (ids(set(signals) - {one}, FUSION_DEPTH) for one in ("keywords", "meaning"))
    fused = Counter()
    for ranking in (keywords, meaning):
        fused.update({message: 1 / (FUSION_K + rank) for rank, message in enumerate(ranking, 1)})
    return {
        "BM25": keywords,
        "dense": meaning,
        "their rank fusion": [message for message, _ in fused.most_common(TOP)],
        "Novaberg": ids([]),
    } | {f"without `{signal}`": ids([signal]) for signal in signals}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
