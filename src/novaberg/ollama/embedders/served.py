"""An embedding model served by Ollama."""

from collections.abc import Sequence
from typing import Any

import httpx
import numpy as np

from novaberg.domain.errors import SetupError, UnavailableError
from novaberg.ollama.embedder import Vectors
from novaberg.ollama.embedders.pieces import group_by_text, mean_direction, split_text, unit_length
from novaberg.settings import OLLAMA_PREFIX

# About 250 tokens of German or English. A piece that still overflows is halved.
PIECE_CHARACTERS = 1000
# Ollama answers in order, so this bounds how long a query waits behind documents.
PIECES_PER_REQUEST = 16
DIGEST_CHARACTERS = 16
CONNECT_TIMEOUT_SECONDS = 5.0
# The first request also loads the model.
READ_TIMEOUT_SECONDS = 120.0


class _OverflowError(Exception):
    """A piece is longer than the model's context."""


class OllamaEmbedder:
    def __init__(self, model: str, url: str) -> None:
        self._model = model
        self._url = url.rstrip("/")
        self._client = httpx.Client(
            timeout=httpx.Timeout(READ_TIMEOUT_SECONDS, connect=CONNECT_TIMEOUT_SECONDS),
            # A proxy from the environment must not get to see what people say.
            trust_env=False,
        )

    @property
    def name(self) -> str:
        return OLLAMA_PREFIX + self._model

    @property
    def identity(self) -> str:
        """Asked each time, since a pull can put another model behind the name."""
        return f"{self.name}@{self._digest()[:DIGEST_CHARACTERS]}"

    def embed_query(self, text: str) -> Vectors:
        return mean_direction(self.embed_documents([text])[0])

    def embed_documents(self, texts: Sequence[str]) -> list[Vectors]:
        if not texts:
            return []
        pieces = [split_text(text, limit=PIECE_CHARACTERS) for text in texts]
        # Ollama gives no vector for an empty text.
        flat = [piece or "." for of_text in pieces for piece in of_text]
        vectors = [
            self._embed(flat[start : start + PIECES_PER_REQUEST])
            for start in range(0, len(flat), PIECES_PER_REQUEST)
        ]
        return group_by_text(np.concatenate(vectors), pieces)

    def _embed(self, pieces: list[str]) -> Vectors:
        """One vector for each piece."""
        try:
            return self._request_vectors(pieces)
        except _OverflowError as error:
            if len(pieces) > 1:
                return np.concatenate([self._embed([piece]) for piece in pieces])
            if len(pieces[0]) == 1:
                raise self._unsuitable("its context holds not even one character") from error
            halves = split_text(pieces[0], limit=(len(pieces[0]) + 1) // 2)
            return mean_direction(self._embed(halves))[np.newaxis]

    def _request_vectors(self, pieces: list[str]) -> Vectors:
        request = {"model": self._model, "input": pieces, "truncate": False}
        answer = self._call("POST", "/api/embed", request)
        try:
            vectors = np.array(answer["embeddings"], dtype=np.float32)
        except (KeyError, TypeError, ValueError) as error:
            raise self._unsuitable("its answer holds no vectors") from error
        if vectors.ndim != 2 or len(vectors) != len(pieces) or not np.isfinite(vectors).all():
            raise self._unsuitable("its answer does not hold one vector for each text")
        return unit_length(vectors)

    def _digest(self) -> str:
        names = (self._model.lower(), f"{self._model}:latest".lower())
        for model in self._call("GET", "/api/tags").get("models") or []:
            if str(model.get("name")).lower() in names:
                return str(model["digest"]).removeprefix("sha256:")
        raise self._missing()

    def _call(self, method: str, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        try:
            response = self._client.request(method, self._url + path, json=body)
            answer = response.json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise self._unavailable(type(error).__name__) from error
        if not isinstance(answer, dict):
            raise self._unavailable("an answer that is not Ollama's")
        if response.is_success and "error" not in answer:
            return answer
        reason = str(answer.get("error", f"status {response.status_code}"))
        if response.status_code == httpx.codes.NOT_FOUND:
            raise self._missing()
        if "context length" in reason or "too large" in reason:
            raise _OverflowError
        if response.status_code in (httpx.codes.BAD_REQUEST, httpx.codes.NOT_IMPLEMENTED):
            raise self._unsuitable(reason)
        raise self._unavailable(reason)

    def _missing(self) -> SetupError:
        return SetupError(
            f"Ollama at {self._url} does not have the embedding model {self._model}. "
            f"Run: ollama pull {self._model}"
        )

    def _unsuitable(self, reason: str) -> SetupError:
        return SetupError(
            f"Ollama cannot embed with {self._model}: {reason}. Choose an embedding model, "
            "for instance after: ollama pull nomic-embed-text-v2-moe"
        )

    def _unavailable(self, reason: str) -> UnavailableError:
        return UnavailableError(
            f"Ollama at {self._url} gave no embeddings ({reason}). "
            "Check that `ollama serve` runs at that address, then try again."
        )
