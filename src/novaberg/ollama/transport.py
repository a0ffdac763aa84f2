"""JSON over HTTP to Ollama, on connections whose waits can be interrupted."""

import base64
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import httpcore

from novaberg.ollama.errors import ModelError, ModelTimeoutError, ServerUnreachableError
from novaberg.ollama.provider import Watch
from novaberg.ollama.providers.watched import CONNECTION_LOST, WatchedPool, timeouts, watching

CONNECT_TIMEOUT_S = 3.0


class Transport:
    """JSON over HTTP to one server. Safe to share between threads."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or not url.isascii() or "@" in parts.path + parts.query + parts.fragment:
            raise ServerUnreachableError(
                "The Ollama URL is not of the form http://[USER:PASSWORD@]HOST:PORT. "
                "Check NOVABERG_OLLAMA_GPU_URL and NOVABERG_OLLAMA_CPU_URL."
            )
        host = parts.netloc.rpartition("@")[2]
        self.address = f"{parts.scheme}://{host}{parts.path.rstrip('/')}"
        """The URL without its credentials, fit for messages."""
        self._headers = {"Host": host}
        if parts.username is not None:
            login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            self._headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        self._pool = WatchedPool()

    @contextmanager
    def request(
        self,
        method: str,
        path: str,
        watch: Watch,
        body: Mapping[str, Any] | Iterator[bytes] | None = None,
    ) -> Iterator[httpcore.Response]:
        """Leaving the block before the body is read closes the connection."""
        with watching(watch):
            response = self._send(method, path, body)
            try:
                yield response
            except CONNECTION_LOST:
                raise self.broke_off() from None
            finally:
                response.close()

    def broke_off(self) -> ModelError:
        return ModelError(
            f"Ollama at {self.address} broke off its answer. Check its log, then try again."
        )

    def close(self) -> None:
        self._pool.close()

    def _send(
        self, method: str, path: str, body: Mapping[str, Any] | Iterator[bytes] | None
    ) -> httpcore.Response:
        headers = dict(self._headers)
        content: bytes | Iterator[bytes] | None
        if isinstance(body, Mapping):
            content = json.dumps(body).encode()
            headers |= {"Content-Type": "application/json", "Content-Length": str(len(content))}
        else:
            content = body
            if body is not None:
                headers["Transfer-Encoding"] = "chunked"
        request = httpcore.Request(
            method,
            self.address + path,
            headers=list(headers.items()),
            content=content,
            extensions={"timeout": timeouts(CONNECT_TIMEOUT_S)},
        )
        try:
            return self._pool.send(request, repeatable=not isinstance(body, Iterator))
        except httpcore.WriteTimeout:
            raise ModelTimeoutError(
                f"Ollama at {self.address} does not read requests. Restart it."
            ) from None
        except (*CONNECTION_LOST, httpcore.ConnectTimeout, UnicodeError) as error:
            # A protocol error quotes the server's bytes, which could echo the request.
            cause = error if isinstance(error, httpcore.ConnectError) else "no answer"
            raise ServerUnreachableError(
                f"Ollama at {self.address} cannot be reached ({cause}). Start it with "
                "`ollama serve`, or check NOVABERG_OLLAMA_GPU_URL and NOVABERG_OLLAMA_CPU_URL."
            ) from None


def json_lines(chunks: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """Newline-delimited JSON objects, each as soon as it is whole."""
    pending = b""
    for chunk in chunks:
        *lines, pending = (pending + chunk).split(b"\n")
        yield from (json_object(line) for line in lines if line.strip())
    if pending.strip():
        yield json_object(pending)


def json_object(data: bytes) -> dict[str, Any]:
    try:
        value = json.loads(data)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise not_ollama()
    return value


def not_ollama() -> ModelError:
    return ModelError(
        "The model server's answer is not Ollama's JSON. Check that NOVABERG_OLLAMA_GPU_URL "
        "and NOVABERG_OLLAMA_CPU_URL point to Ollama."
    )
