"""Keep-alive connections whose waits can be interrupted.

A model server may send no byte, not even headers, until it has read the whole prompt, and it stops
work only when the connection closes. An httpx read cannot be left early or resumed after a timeout,
so this module uses httpcore, the layer below it, and waits on the socket in short slices. Proxies
from the environment are never used.
"""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import httpcore

from novaberg.ollama.provider import POLL_INTERVAL_S, Watch

IDLE_CONNECTIONS = 16
CONNECTION_LOST = (httpcore.NetworkError, httpcore.ProtocolError)

_current_watch: ContextVar[Watch] = ContextVar("watch")


@contextmanager
def watching(watch: Watch) -> Iterator[None]:
    """Each read of a `WatchedPool` on this thread ends when the watch says so."""
    watch.check()
    token = _current_watch.set(watch)
    try:
        yield
    finally:
        _current_watch.reset(token)


def timeouts(connect_s: float) -> dict[str, float]:
    """For the two waits that cannot be sliced."""
    left_s = max(_current_watch.get().remaining_s, POLL_INTERVAL_S)
    return {"connect": min(left_s, connect_s), "write": left_s}


class WatchedPool(httpcore.ConnectionPool):
    def __init__(self, idle_s: float | None = None) -> None:
        super().__init__(
            max_connections=None,
            max_keepalive_connections=IDLE_CONNECTIONS,
            keepalive_expiry=idle_s,
            network_backend=_WatchedBackend(),
        )

    def send(self, request: httpcore.Request, *, repeatable: bool = True) -> httpcore.Response:
        reused = repeatable and any(
            each.is_idle() and not each.has_expired() for each in self.connections
        )
        try:
            return self.handle_request(request)
        except (httpcore.ReadError, httpcore.RemoteProtocolError):
            # An idle connection can turn out dead only when it is used, as after a reboot.
            if not reused:
                raise
        return self.handle_request(request)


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
