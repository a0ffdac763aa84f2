"""Recall: from a question to the stored messages that answer it."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from novaberg.domain.errors import NovabergError
from novaberg.domain.identity import Pair
from novaberg.domain.instants import END_OF_TIME
from novaberg.ollama.embedder import Embedder
from novaberg.readmodels.embedders import Embedders
from novaberg.readmodels.messages import COLUMNS, Message
from novaberg.readmodels.recall.cache import IndexCache
from novaberg.readmodels.recall.index import ALL_SIGNALS, Hit, Question, Signals
from novaberg.readmodels.view import View

# The ranking fills its list with the best that there is, and marks what is merely that.
FILLER_REASONS = ("faint meaning", "same question")


@dataclass(frozen=True, slots=True)
class Memory:
    message: Message
    score: float
    why: tuple[str, ...]

    @property
    def is_filler(self) -> bool:
        return self.why[0] in FILLER_REASONS


@dataclass(frozen=True, slots=True)
class Recalled:
    """With `degraded`, the embedder failed for that reason, and only keywords were searched."""

    memories: list[Memory]
    degraded: str | None = None


class Recall:
    def __init__(self, indexes: IndexCache, embedders: Embedders) -> None:
        self.indexes = indexes
        self._embedders = embedders
        self._pool = ThreadPoolExecutor(thread_name_prefix="question")

    def warm_up(self, pair: Pair) -> None:
        """Load the pair's index before its first question needs it."""
        with self.indexes.current(pair, self._embedders.current().identity):
            pass

    def search(
        self,
        pair: Pair,
        view: View,
        question: str,
        asked_at: datetime,
        *,
        limit: int,
        exclude: Collection[Message] = (),
        signals: Signals = ALL_SIGNALS,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Recalled:
        """`meanwhile` runs, once or twice, while the question is embedded on another core."""
        known_at = None if view.known_at == END_OF_TIME else view.known_at

        def rank(embedder: Embedder | None) -> dict[int, Hit]:
            with self.indexes.current(pair, embedder.identity if embedder else None) as loaded:
                text = loaded.index.text_to_embed(question, known_at=known_at, signals=signals)
                vector = (
                    self._pool.submit(embedder.embed_query, text) if embedder and text else None
                )
                meanwhile()
                hidden = [position for position, at in loaded.superseded if at <= view.known_at]
                excluded = map(loaded.row_of, [*hidden, *(one.position for one in exclude)])
                hits = loaded.index.search(
                    Question(question, asked_at, (lambda _: vector.result()) if vector else None),
                    limit=limit,
                    known_at=known_at,
                    exclude=[row for row in excluded if row is not None],
                    signals=signals,
                )
                return {loaded.positions[hit.row]: hit for hit in hits}

        def rank_as_then() -> dict[int, Hit]:
            """With the embedder of that time, for as long as that is to be had."""
            if known_at and (earlier := self._embedders.then(view)):
                with suppress(NovabergError):
                    return rank(earlier)
            return rank(self._embedders.current())

        degraded = None
        try:
            hits = rank_as_then()
        except NovabergError as error:
            hits, degraded = rank(None), str(error)
        # The words come from the table, so what was forgotten a moment ago cannot come back.
        rows = view.rows(
            f"SELECT {COLUMNS} FROM unnest(%(positions)s::bigint[]) wanted, LATERAL (SELECT * FROM"
            " messages WHERE pair_ref = %(pair)s AND position = wanted LIMIT 1) m",
            positions=list(hits),
        )
        messages = {row["position"]: Message(**row) for row in rows}
        memories = [
            Memory(messages[position], hit.score, hit.why)
            for position, hit in hits.items()
            if position in messages
        ]
        return Recalled(memories, degraded)
