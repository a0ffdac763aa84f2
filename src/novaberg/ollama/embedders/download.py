"""Fetching from Hugging Face just the files that a conversion reads."""

import errno
from http import HTTPStatus
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    RepositoryNotFoundError,
)
from huggingface_hub.utils.tqdm import tqdm

from novaberg.domain.errors import SetupError, UnavailableError
from novaberg.ollama.embedders.conversion import POOLING_FILE, WEIGHTS_FILE
from novaberg.ollama.embedders.tokenizer import SENTENCEPIECE_FILE, TOKENIZER_FILE

_OPTIONAL_SETTINGS = (
    "modules.json",
    POOLING_FILE,
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS)


class _NoBar(tqdm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]


def fetch_settings(name: str, folder: Path) -> None:
    _fetch(name, "config.json", folder)
    for file in _OPTIONAL_SETTINGS:
        _fetch(name, file, folder, required=False)


def fetch_model(name: str, folder: Path, *, progress: bool) -> None:
    _fetch(name, TOKENIZER_FILE, folder, progress=progress)
    _fetch(name, SENTENCEPIECE_FILE, folder, progress=progress, required=False)
    _fetch(name, WEIGHTS_FILE, folder, progress=progress)


def _fetch(
    name: str, file: str, folder: Path, *, required: bool = True, progress: bool = False
) -> None:
    try:
        hf_hub_download(name, file, local_dir=folder, tqdm_class=None if progress else _NoBar)
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise SetupError(
            f"Hugging Face has no public model called {name}. Check the embedder's name, "
            "or set HF_TOKEN if the model is private or gated."
        ) from error
    except Exception as error:
        # The hub's client lets the errors of its own HTTP library through.
        if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            raise
        if not _is_not_found(error):
            raise UnavailableError(
                f"The embedder {name} could not be downloaded from Hugging Face "
                f"({type(error).__name__} on {file}). Check the embedder's name and the network, "
                "then try again; the network is needed only once."
            ) from error
        if required:
            raise SetupError(
                f"Hugging Face has no {file} for {name}. Check the embedder's name, "
                "or choose a sentence-transformers model that has that file."
            ) from error


def _is_not_found(error: BaseException | None) -> bool:
    """A mirror answers a bare 404, which the client reports as the cause of a network failure."""
    while error is not None:
        if isinstance(error, HfHubHTTPError):
            return error.response.status_code == HTTPStatus.NOT_FOUND
        error = error.__cause__
    return False
