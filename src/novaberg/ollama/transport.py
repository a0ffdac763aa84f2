"""Keep-alive HTTP whose waits can be interrupted.

Ollama sends no byte, not even headers, until it has read the whole prompt, and it stops work only
when the connection closes. An httpx read cannot be left early or resumed after a timeout, so this
module uses httpcore, the layer below it, and waits on the socket in short slices. Proxies from the
environment are never used.
"""

import base64
import json
import ssl
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from urllib.parse import unquote, urlsplit

import httpcore

from novaberg.ollama.errors import ModelError, ModelTimeoutError, ServerUnreachableError
from novaberg.ollama.provider import POLL_INTERVAL_S, Watch

CONNECT_TIMEOUT_S = 3.0
IDLE_CONNECTIONS = 16

_CONNECTION_LOST = (httpcore.NetworkError, httpcore.ProtocolError)
_current_watch: ContextVar[Watch] = ContextVar("watch")


class _WatchedStream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        watch = _current_watch.get()
        while True:
            watch.check()
            try:
                return self._stream.read(max_bytes, POLL_INTERVAL_S)
            except httpcore.ReadTimeout:
                continue

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, timeout)

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        return _WatchedStream(self._stream.start_tls(ssl_context, server_hostname, timeout))

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _WatchedBackend(httpcore.SyncBackend):
    def connect_tcp(self, *args: Any, **kwargs: Any) -> httpcore.NetworkStream:
        return _WatchedStream(super().connect_tcp(*args, **kwargs))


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
        self._pool = httpcore.ConnectionPool(
            max_connections=None,
            max_keepalive_connections=IDLE_CONNECTIONS,
            network_backend=_WatchedBackend(),
        )

    @contextmanager
    def request(
        self,
        method: str,
        path: str,
        watch: Watch,
        body: Mapping[str, Any] | Iterator[bytes] | None = None,
    ) -> Iterator[httpcore.Response]:
        """Leaving the block before the body is read closes the connection."""
        watch.check()
        token = _current_watch.set(watch)
        try:
            response = self._send(method, path, watch, body)
            try:
                yield response
            except _CONNECTION_LOST:
                raise self.broke_off() from None
            finally:
                response.close()
        finally:
            _current_watch.reset(token)

    def broke_off(self) -> ModelError:
        return ModelError(
            f"Ollama at {self.address} broke off its answer. Check its log, then try again."
        )

    def close(self) -> None:
        self._pool.close()

    def _send(
        self, method: str, path: str, watch: Watch, body: Mapping[str, Any] | Iterator[bytes] | None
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
        left_s = max(watch.remaining_s, POLL_INTERVAL_S)
        request = httpcore.Request(
            method,
            self.address + path,
            headers=list(headers.items()),
            content=content,
            extensions={"timeout": {"connect": min(left_s, CONNECT_TIMEOUT_S), "write": left_s}},
        )
        try:
            return self._handle(request, repeatable=not isinstance(body, Iterator))
        except httpcore.WriteTimeout:
            raise ModelTimeoutError(
                f"Ollama at {self.address} does not read requests. Restart it."
            ) from None
        except (*_CONNECTION_LOST, httpcore.ConnectTimeout, UnicodeError) as error:
            # A protocol error quotes the server's bytes, which could echo the request.
            cause = error if isinstance(error, httpcore.ConnectError) else "no answer"
            raise ServerUnreachableError(
                f"Ollama at {self.address} cannot be reached ({cause}). Start it with "
                "`ollama serve`, or check NOVABERG_OLLAMA_GPU_URL and NOVABERG_OLLAMA_CPU_URL."
            ) from None

    def _handle(self, request: httpcore.Request, *, repeatable: bool) -> httpcore.Response:
        reused = repeatable and any(each.is_idle() for each in self._pool.connections)
        try:
            return self._pool.handle_request(request)
        except (httpcore.ReadError, httpcore.RemoteProtocolError):
            # An idle connection can turn out dead only when it is used, as after a reboot.
            if not reused:
                raise
        return self._pool.handle_request(request)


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
