"""The provider for Ollama's HTTP API."""

from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any

import httpcore

from novaberg.ollama.connectors import ModelSpec, canonical_name
from novaberg.ollama.errors import (
    ModelError,
    ModelMissingError,
    PromptTooLongError,
    RequestRefusedError,
    SchemaRefusedError,
    ServerBusyError,
    ServerUnreachableError,
)
from novaberg.ollama.provider import ChatRequest, Usage, Watch
from novaberg.ollama.transport import Transport, json_lines, json_object, not_ollama

BUSY_RETRY_DELAYS_S = (0.1, 0.3, 0.6)
KEEP_LOADED = -1
NANOSECONDS_PER_MS = 1e6


class OllamaServer:
    def __init__(self, url: str) -> None:
        self.transport = Transport(url)

    def chat(self, request: ChatRequest, on_text: Callable[[str], None], watch: Watch) -> Usage:
        body = _chat_body(request)
        for delay_s in BUSY_RETRY_DELAYS_S:
            try:
                return self._stream_chat(request.spec, body, on_text, watch)
            except ServerBusyError:
                watch.sleep(delay_s)
        return self._stream_chat(request.spec, body, on_text, watch)

    def missing(self, specs: Sequence[ModelSpec], watch: Watch) -> list[ModelSpec]:
        with self.transport.request("GET", "/api/tags", watch) as response:
            content = response.read()
        if response.status != HTTPStatus.OK:
            raise self.status_error(response.status)
        try:
            models = json_object(content)["models"] or []
            installed = {canonical_name(model["name"]) for model in models}
        except (KeyError, TypeError, AttributeError):
            raise not_ollama() from None
        return [spec for spec in specs if canonical_name(spec.name) not in installed]

    def load(self, spec: ModelSpec, watch: Watch) -> None:
        body = {
            "model": spec.name,
            "stream": False,
            "keep_alive": KEEP_LOADED,
            "options": {"num_ctx": spec.context},
        }
        with self.transport.request("POST", "/api/generate", watch, body) as response:
            self._require_ok(spec, response)
            response.read()

    def close(self) -> None:
        self.transport.close()

    def status_error(self, status: int) -> ModelError:
        """What a status means when nothing more is known."""
        server = f"Ollama at {self.transport.address}"
        if status in (HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.TOO_MANY_REQUESTS):
            return ServerBusyError(
                f"{server} has a full queue. Try again shortly, or raise OLLAMA_MAX_QUEUE."
            )
        if status in (HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT):
            return ServerUnreachableError(
                f"{server} cannot be reached behind its proxy (status {status}). Start it."
            )
        if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.INTERNAL_SERVER_ERROR:
            return RequestRefusedError(
                f"{server} refused the request (status {status}). Check its log, and the address "
                "and credentials in NOVABERG_OLLAMA_GPU_URL and NOVABERG_OLLAMA_CPU_URL."
            )
        return ModelError(f"{server} reported a failure. Check its log, then try again.")

    def _stream_chat(
        self, spec: ModelSpec, body: dict[str, Any], on_text: Callable[[str], None], watch: Watch
    ) -> Usage:
        usage = None
        with self.transport.request("POST", "/api/chat", watch, body) as response:
            self._require_ok(spec, response)
            # Reading on past the last line keeps the connection fit for reuse.
            for line in json_lines(response.iter_stream()):
                if "error" in line:
                    raise self._explain(spec, response.status, str(line["error"]))
                if text := (line.get("message") or {}).get("content"):
                    on_text(text)
                if line.get("done"):
                    reading_ns = line.get("prompt_eval_duration")
                    usage = Usage(
                        input_tokens=line.get("prompt_eval_count", 0),
                        output_tokens=line.get("eval_count", 0),
                        finish_reason=line.get("done_reason") or "stop",
                        prompt_ms=reading_ns / NANOSECONDS_PER_MS if reading_ns else None,
                    )
        if usage is None:
            raise self.transport.broke_off()
        return usage

    def _require_ok(self, spec: ModelSpec, response: httpcore.Response) -> None:
        if response.status != HTTPStatus.OK:
            raise self._explain(spec, response.status, response.read().decode(errors="replace"))

    def _explain(self, spec: ModelSpec, status: int, report: str) -> ModelError:
        # Ollama's own words can quote the prompt or the output, so they are only matched.
        report = report.lower()
        server = f"Ollama at {self.transport.address}"
        if status == HTTPStatus.NOT_FOUND and "model" in report:
            return ModelMissingError(
                f"{server} does not have the model {spec.name}. Run `{install_command(spec)}`."
            )
        if "context length" in report or "context size" in report:
            return PromptTooLongError(
                f"The prompt does not fit the {spec.context} tokens of {spec.name}. Send less "
                "text, or raise `context` in the connector."
            )
        if "does not support thinking" in report:
            return RequestRefusedError(
                f"{spec.name} cannot think. Set `think = false` for it in the connector."
            )
        if "memory" in report:
            return ModelError(
                f"{server} has too little memory for {spec.name}. Free some, or choose a "
                "connector with smaller models (NOVABERG_CONNECTOR)."
            )
        if any(words in report for words in ("schema", "grammar", "for format", "invalid format")):
            return SchemaRefusedError(
                f"{server} cannot hold {spec.name} to a JSON schema. Update Ollama."
            )
        return self.status_error(status)


def install_command(spec: ModelSpec) -> str:
    return "novaberg models pull" if spec.source else f"ollama pull {spec.name}"


def _chat_body(request: ChatRequest) -> dict[str, Any]:
    spec = request.spec
    options = spec.sampling.model_dump(exclude_none=True)
    options |= {"num_ctx": spec.context, "num_predict": request.max_tokens}
    if request.temperature is not None:
        options["temperature"] = request.temperature
    body = {
        "model": spec.name,
        "messages": [{"role": each.role, "content": each.content} for each in request.messages],
        "stream": True,
        # Left out, `think` means on.
        "think": spec.think,
        # Should the token estimate ever be too low, fail instead of dropping text.
        "truncate": False,
        "shift": False,
        "keep_alive": KEEP_LOADED,
        "options": options,
    }
    if request.json_schema is not None:
        body["format"] = request.json_schema
    return body
