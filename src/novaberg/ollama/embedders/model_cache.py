"""The folder of converted models: each is fetched and converted once, by one process."""

import re
import shutil
from pathlib import Path

from filelock import FileLock

from novaberg.domain.errors import SetupError
from novaberg.ollama.embedders.manifest import MANIFEST_FILE

# Raise this when the converted files change, so that old ones are not picked up.
FORMAT_VERSION = 1

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def check_hub_id(name: str) -> None:
    if not _HUB_ID.fullmatch(name):
        raise SetupError(
            f"{name!r} is not the name of an embedder. Give a Hugging Face id such as "
            "sentence-transformers/all-MiniLM-L6-v2, or ollama:NAME."
        )


def ensure_converted(name: str, cache: Path, *, progress: bool = False) -> Path:
    """The folder of the converted model. Once it exists, the network is not touched."""
    check_hub_id(name)
    folder = cache / "embedders" / f"{name.replace('/', '--')}-int8-v{FORMAT_VERSION}"
    if (folder / MANIFEST_FILE).exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not (folder / MANIFEST_FILE).exists():
                _build(name, folder, progress)
    except OSError as error:
        raise SetupError(
            f"The embedder {name} could not be stored in {folder.parent}: {error}. "
            "Make that folder writable, with about 1 GB free."
        ) from error
    return folder


def _build(name: str, folder: Path, progress: bool) -> None:
    # Imported here: a process that finds the model converted has no use for these libraries.
    from safetensors import SafetensorError

    from novaberg.ollama.embedders import conversion, download

    # Downloads survive an interruption; the converted folder appears whole or not at all.
    source, draft = Path(f"{folder}.download"), Path(f"{folder}.draft")
    try:
        download.fetch_settings(name, source)
        conversion.check_supported(source)
        download.fetch_model(name, source, progress=progress)
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        conversion.convert(source, draft)
    except (conversion.UnsupportedModelError, SafetensorError, TypeError) as error:
        shutil.rmtree(source, ignore_errors=True)
        raise SetupError(
            f"The embedder {name} cannot run in process: {error}. Choose a sentence-transformers "
            "model built on BERT or XLM-R, or serve it from Ollama as ollama:NAME."
        ) from error
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)
    shutil.rmtree(source)
