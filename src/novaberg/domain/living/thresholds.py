"""Cosine thresholds. Each set holds for one embedder; docs/living-memory.md has the method."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Thresholds:
    related: float
    used: float
    duplicate: float

    def likeness(self, cosine: float) -> float | None:
        """The depth of the meaning layer, if it holds."""
        if cosine <= self.related:
            return None
        return min(1.0, (cosine - self.related) / (1 - self.related))


_NOMIC = Thresholds(related=0.55, used=0.55, duplicate=0.82)
_MINI_LM = Thresholds(related=0.57, used=0.57, duplicate=0.88)
_BY_EMBEDDER = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": _MINI_LM,
    "ollama:nomic-embed-text-v2-moe": _NOMIC,
}
# Too strict costs an edge or leaves a duplicate; too lax would lose a memory.
UNCALIBRATED = Thresholds(related=0.6, used=0.6, duplicate=0.9)


def thresholds_for(embedder_name: str) -> Thresholds:
    return _BY_EMBEDDER.get(embedder_name.removesuffix(":latest"), UNCALIBRATED)
