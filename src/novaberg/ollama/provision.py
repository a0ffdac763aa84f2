"""Gets a connector's Ollama models onto their servers, through Ollama's HTTP API alone."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from http import HTTPStatus
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock

from novaberg.ollama.connectors import Connector, HuggingFaceSource, ModelSpec, canonical_name
from novaberg.ollama.errors import ModelTimeoutError, ProvisionError
from novaberg.ollama.hub import Report, download
from novaberg.ollama.provider import Watch, queue_url
from novaberg.ollama.server import OllamaServer, install_command
from novaberg.ollama.transport import json_lines

ASK_TIMEOUT_S = 10.0
LIBRARY_TIMEOUT_S = 10.0
DOWNLOAD_STALL_S = 120.0
# Converting, verifying or loading a large model reports nothing for minutes.
SILENT_WORK_S = 1800.0
UPLOAD_CHUNK_BYTES = 4 << 20
MAX_CAUSE_CHARACTERS = 300

_URL_SECRETS = re.compile(r"(?<=://)[^\s/]*@|\?[^\s\"]+")
_TEMPLATE = re.compile(r'^TEMPLATE """(.*?)"""', re.MULTILINE | re.DOTALL)
_STOP = re.compile(r'^PARAMETER stop "(.*)"$', re.MULTILINE)


def missing_models(connector: Connector, urls: Mapping[str, str]) -> list[tuple[ModelSpec, str]]:
    """Each model still to be provided with its server's URL, once each, the chat model first."""
    wanted: dict[str, dict[str, ModelSpec]] = {}
    for role, spec in sorted(connector.on_ollama.items(), key=lambda item: item[0].queue != "gpu"):
        on_server = wanted.setdefault(queue_url(urls, role.queue), {})
        on_server.setdefault(canonical_name(spec.name), spec)
    missing = []
    for url, specs in wanted.items():
        with closing(OllamaServer(url)) as server:
            absent = server.missing(list(specs.values()), Watch(ASK_TIMEOUT_S))
        missing += [(spec, url) for spec in absent]
    return missing


def provide(spec: ModelSpec, url: str, cache: Path, report: Report) -> None:
    """Pull or import the model unless the server has it. Ollama lists a model only once it is
    whole, so this can be run again after a kill. `cache` holds the lock that lets one process
    import at a time.
    """
    with closing(OllamaServer(url)) as server:
        if not server.missing([spec], Watch(ASK_TIMEOUT_S)):
            return
        if spec.source is None:
            _pull(server, spec, report)
            return
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "model-import.lock"):
                if server.missing([spec], Watch(ASK_TIMEOUT_S)):
                    _import(server, spec, spec.source, report)
        except OSError as error:
            raise _failure(server, spec, str(error)) from None


def warm(spec: ModelSpec, url: str) -> None:
    """Load the model as the gateway will ask for it, and keep it loaded."""
    with closing(OllamaServer(url)) as server:
        server.load(spec, Watch(SILENT_WORK_S))


def _pull(server: OllamaServer, spec: ModelSpec, report: Report) -> None:
    watch = Watch(LIBRARY_TIMEOUT_S)
    previous = ("pulling manifest", 0, 0)

    def on_progress(status: str, done: int, total: int) -> None:
        nonlocal previous
        # Ollama repeats its last line while a download hangs.
        if (status, done, total) != previous:
            watch.renew(DOWNLOAD_STALL_S if done < total else SILENT_WORK_S)
        previous = (status, done, total)
        report(f"pulling {spec.name}" if total else status, done, total)

    try:
        _run(server, spec, "/api/pull", {"model": spec.name}, watch, on_progress)
    except ModelTimeoutError:
        raise _failure(server, spec, "Ollama's library does not answer") from None


def _import(
    server: OllamaServer, spec: ModelSpec, source: HuggingFaceSource, report: Report
) -> None:
    body = {"model": spec.name, **_read_modelfile(source.modelfile)}
    paths = download(source, report)
    body["files"] = {name: _upload(server, spec, path, report) for name, path in paths.items()}
    if source.quantize:
        body["quantize"] = source.quantize

    def on_progress(status: str, done: int, total: int) -> None:
        report(f"importing {spec.name}", done, total)

    _run(server, spec, "/api/create", body, Watch(SILENT_WORK_S), on_progress)


def _read_modelfile(name: str) -> dict[str, Any]:
    """The API takes a modelfile's parts, not its text."""
    file = files("novaberg.ollama") / "modelfiles" / f"{name}.Modelfile"
    text = file.read_text(encoding="utf-8")
    return {"template": _TEMPLATE.findall(text)[0], "parameters": {"stop": _STOP.findall(text)}}


def _upload(server: OllamaServer, spec: ModelSpec, path: Path, report: Report) -> str:
    with path.open("rb") as file:
        digest = f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    route = f"/api/blobs/{digest}"
    with server.transport.request("HEAD", route, Watch(ASK_TIMEOUT_S)) as response:
        if response.status == HTTPStatus.OK:
            return digest

    def chunks() -> Iterator[bytes]:
        size = path.stat().st_size
        with path.open("rb") as file:
            while chunk := file.read(UPLOAD_CHUNK_BYTES):
                yield chunk
                report(f"uploading {path.name}", file.tell(), size)

    with server.transport.request("POST", route, Watch(SILENT_WORK_S), chunks()) as response:
        if response.status not in (HTTPStatus.OK, HTTPStatus.CREATED):
            raise _failure(server, spec, response.read().decode(errors="replace"))
    return digest


def _run(
    server: OllamaServer,
    spec: ModelSpec,
    route: str,
    body: Mapping[str, Any],
    watch: Watch,
    on_progress: Report,
) -> None:
    """Follow a long operation. It has worked only if the server says so."""
    with server.transport.request("POST", route, watch, body) as response:
        if response.status != HTTPStatus.OK:
            cause = response.read().decode(errors="replace")
            raise _failure(server, spec, f"status {response.status} {cause}")
        for line in json_lines(response.iter_stream()):
            if "error" in line:
                raise _failure(server, spec, str(line["error"]))
            if line.get("status") == "success":
                return
            on_progress(line.get("status", ""), line.get("completed", 0), line.get("total", 0))
    raise _failure(server, spec, "it stopped before the end")


def _failure(server: OllamaServer, spec: ModelSpec, cause: str) -> ProvisionError:
    cause = _URL_SECRETS.sub("", cause).strip()[:MAX_CAUSE_CHARACTERS]
    return ProvisionError(
        f"{spec.name} could not be installed on Ollama at {server.transport.address}: {cause}. "
        f"Check the network and the free disk space, then run `{install_command(spec)}`."
    )
