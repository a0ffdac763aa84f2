"""The check that an embedder has to pass before its vectors are stored."""

import numpy as np

from novaberg.domain.errors import SetupError
from novaberg.ollama.embedder import Embedder

# A badly converted model reads every capitalised word as the unknown token, and German
# capitalises every noun.
PROBE_WORDS = ("Hund", "Katze", "Hamburg", "Rechnung")
MAX_PROBE_COSINE = 0.97


def check_admission(embedder: Embedder) -> None:
    """Raise `SetupError` unless different capitalised words get clearly different vectors."""
    vectors = np.stack([pieces[0] for pieces in embedder.embed_documents(PROBE_WORDS)])
    cosines = np.nan_to_num(vectors @ vectors.T, nan=1.0)
    np.fill_diagonal(cosines, -1.0)
    first, second = np.unravel_index(cosines.argmax(), cosines.shape)
    if cosines[first, second] > MAX_PROBE_COSINE:
        raise SetupError(
            f"The embedder {embedder.name} gives {PROBE_WORDS[first]!r} and "
            f"{PROBE_WORDS[second]!r} nearly the same vector (cosine "
            f"{cosines[first, second]:.3f}), so it cannot tell memories apart. "
            "Choose another embedder."
        )
