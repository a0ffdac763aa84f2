"""What every embedder promises."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    """Safe to share between threads. Failures raise `UnavailableError` or `SetupError`."""

    @property
    def name(self) -> str:
        """A Hugging Face id, or `ollama:NAME`."""

    @property
    def identity(self) -> str:
        """The name plus a digest of the weights. Vectors of two identities never mix."""

    def embed_query(self, text: str) -> Vectors:
        """One unit vector. A long text gives the normalised mean of its pieces."""

    def embed_documents(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text a matrix with one unit vector per piece; nothing is cut off."""
