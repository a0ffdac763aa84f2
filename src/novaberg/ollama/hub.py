"""Downloads a chat model's files into the machine user's Hugging Face cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils.tqdm import tqdm

from novaberg.ollama.connectors import HuggingFaceSource
from novaberg.ollama.errors import ProvisionError

Report = Callable[[str, int, int], None]
"""Called with the step, and the bytes done and in total. A total of 0 means unknown."""


def download(source: HuggingFaceSource, report: Report) -> dict[str, Path]:
    """The source's files by name. Those already in the cache need no network."""
    return {name: _download_file(source, name, report) for name in source.files}


def _download_file(source: HuggingFaceSource, name: str, report: Report) -> Path:
    cached = try_to_load_from_cache(source.repository, name, revision=source.revision)
    if isinstance(cached, str):
        return Path(cached)
    step = f"downloading {name}"
    report(step, 0, 0)
    bar = _reporting_bar(step, report)
    try:
        path = hf_hub_download(source.repository, name, revision=source.revision, tqdm_class=bar)
    except Exception as error:
        # The hub's client lets through the errors of its HTTP library, which quote signed URLs.
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise ProvisionError(
            f"{name} of {source.repository} could not be downloaded from Hugging Face ({cause}). "
            "Check the network and the free disk space, then run `novaberg models pull`."
        ) from None
    return Path(path)


def _reporting_bar(step: str, report: Report) -> type[tqdm]:
    class ReportingBar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]
            self._done: int = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self._done += int(n or 0)
            report(step, self._done, int(self.total or 0))

        # Without these two, a Xet download opens a second bar that counts the bytes again.
        def update_transfer(self, n: int) -> None:
            pass

        def set_transfer_postfix_str(self, text: str, refresh: bool = False) -> None:
            pass

    return ReportingBar
