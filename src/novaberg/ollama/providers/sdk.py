"""What the providers that speak through a maker's SDK have in common."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from http import HTTPStatus
from typing import Any, ClassVar

from novaberg.domain.errors import NovabergError
from novaberg.ollama.connectors import ModelSpec
from novaberg.ollama.errors import ModelError, ModelMissingError, ServerBusyError
from novaberg.ollama.provider import ChatRequest, Usage, Watch
from novaberg.ollama.providers.failures import Failure, broke_off, explain
from novaberg.ollama.providers.sdk_transport import http_client
from novaberg.ollama.providers.watched import watching

BUSY_RETRY_DELAYS_S = (0.25, 1.0)
# The transport adds the real key. With none at all, an SDK would go looking for one.
NO_KEY = "unused"

Body = dict[str, Any]
# The SDKs do not validate what a server sends, so anything odd shows when it is used.
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)


class SdkProvider(ABC):
    title: ClassVar[str]
    sdk_name: ClassVar[str]
    sdk_error: ClassVar[type[Exception]]

    def __init__(self, url: str, key: str | None) -> None:
        self.server = f"{self.title} at {url}"
        self._http = http_client(self.server, key)
        # An SDK's debug log can hold whole requests.
        logging.getLogger(self.sdk_name).setLevel(logging.WARNING)

    def chat(self, request: ChatRequest, on_text: Callable[[str], None], watch: Watch) -> Usage:
        delays_s = list(BUSY_RETRY_DELAYS_S)
        while True:
            begun = False
            try:
                # Outside the generator, so that an error of `on_text` stays the caller's own.
                with watching(watch), closing(self._answer(request)) as answer:
                    for piece in answer:
                        if isinstance(piece, Usage):
                            return piece
                        begun = True
                        on_text(piece)
                raise broke_off(self.server)
            except ServerBusyError:
                if begun or not delays_s:
                    raise
            watch.sleep(delays_s.pop(0))

    def missing(self, specs: Sequence[ModelSpec], watch: Watch) -> list[ModelSpec]:
        with watching(watch):
            return [spec for spec in specs if not self._is_offered(spec)]

    def close(self) -> None:
        self._http.close()

    @abstractmethod
    def _answer(self, request: ChatRequest) -> Generator[str | Usage, None, None]:
        """The pieces of text, and last the usage, if the server finished."""

    @abstractmethod
    def _offers(self, spec: ModelSpec) -> bool:
        """It may raise the SDK's error for an unknown model instead of returning False."""

    def _is_offered(self, spec: ModelSpec) -> bool:
        try:
            with self._explaining(spec):
                return self._offers(spec)
        except ModelMissingError:
            return False

    @contextmanager
    def _explaining(self, spec: ModelSpec, sent: Collection[str] = ()) -> Iterator[None]:
        """Turns whatever the SDK raises into a `ModelError` that quotes nobody."""
        try:
            yield
        except NovabergError:
            raise
        except self.sdk_error as error:
            # An SDK may wrap what the transport or the watch raised.
            if isinstance(error.__cause__, NovabergError):
                raise error.__cause__ from None
            raise explain(failure_of(error), self.server, spec, sent) from None
        except _MALFORMED:
            raise ModelError(
                f"{self.server} does not answer in the expected protocol. Check `provider` and "
                "`url` in the connector."
            ) from None


def failure_of(error: Exception) -> Failure:
    body = getattr(error, "body", None)
    code = body.get("code") if isinstance(body, dict) else None
    status = getattr(error, "status_code", code if isinstance(code, int) else HTTPStatus.OK)
    return Failure(status, str(body))


def count(tokens: object) -> int | None:
    """A server's figure, if it is one."""
    return tokens if isinstance(tokens, int) and tokens >= 0 else None
