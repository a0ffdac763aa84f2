"""The HTTP client that the makers' SDKs are given, in place of their own.

It makes their waits interruptible, and it alone decides which headers go out: both SDKs add keys,
accounts and free-form headers from the environment, which are not meant for this server.
"""

from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version

import httpcore
import httpx2

from novaberg.ollama.errors import ModelError, ModelTimeoutError, ServerUnreachableError
from novaberg.ollama.provider import Watch
from novaberg.ollama.providers.failures import broke_off
from novaberg.ollama.providers.watched import CONNECTION_LOST, WatchedPool, timeouts, watching

CONNECT_TIMEOUT_S = 10.0
# Routers forget a quiet connection without telling either end.
IDLE_S = 60.0
BODY_END_S = 0.05
_PASSED_ON = (b"accept", b"anthropic-version", b"content-length", b"content-type")
_END_OF_STREAM = b"data: [DONE]"


def http_client(server: str, key: str | None) -> httpx2.Client:
    """`server` names it in messages. No redirect is followed, so the key goes nowhere else."""
    return httpx2.Client(transport=_Transport(server, key), trust_env=False, follow_redirects=False)


class _Transport(httpx2.BaseTransport):
    def __init__(self, server: str, key: str | None) -> None:
        self._server = server
        self._pool = WatchedPool(IDLE_S)
        self._headers = [(b"User-Agent", f"novaberg/{version('novaberg')}".encode())]
        if key:
            self._headers.append((b"Authorization", f"Bearer {key}".encode()))

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        passed_on = [pair for pair in request.headers.raw if pair[0].lower() in _PASSED_ON]
        outgoing = httpcore.Request(
            request.method,
            str(request.url),
            headers=[(b"Host", request.url.netloc), *self._headers, *passed_on],
            content=request.read(),
            extensions={"timeout": timeouts(CONNECT_TIMEOUT_S)},
        )
        try:
            response = self._pool.send(outgoing)
        except httpcore.WriteTimeout:
            raise ModelTimeoutError(f"{self._server} does not read requests. Try again.") from None
        except (*CONNECTION_LOST, httpcore.ConnectTimeout, UnicodeError) as error:
            # A protocol error quotes the server's bytes, which could echo the request.
            cause = error if isinstance(error, httpcore.ConnectError) else "no answer"
            raise ServerUnreachableError(
                f"{self._server} cannot be reached ({cause}). Check that it runs, the network, "
                "and `url` in the connector."
            ) from None
        body = _Body(response, self._server)
        return httpx2.Response(response.status, headers=response.headers, stream=body)

    def close(self) -> None:
        self._pool.close()


class _Body(httpx2.SyncByteStream):
    def __init__(self, response: httpcore.Response, server: str) -> None:
        self._response = response
        self._server = server
        self._chunks = response.iter_stream()
        self._ended = False

    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self._chunks:
                self._ended = chunk.rstrip().endswith(_END_OF_STREAM)
                yield chunk
        except CONNECTION_LOST:
            raise broke_off(self._server) from None

    def close(self) -> None:
        if self._ended:
            # OpenAI's SDK stops just short of the body's end, which would cost the connection,
            # and the next turn a TLS handshake.
            with suppress(ModelError, *CONNECTION_LOST), watching(Watch(BODY_END_S)):
                for _ in self._chunks:
                    pass
        self._response.close()
