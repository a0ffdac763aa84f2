"""The provider for OpenRouter, held to one of its providers and one quantisation."""

from typing import Any
from urllib.parse import quote

import openai

from novaberg.ollama.connectors import ModelSpec
from novaberg.ollama.provider import Watch
from novaberg.ollama.providers.offers import Offer
from novaberg.ollama.providers.openai_compatible import OpenAiCompatible
from novaberg.ollama.providers.sdk import Body
from novaberg.ollama.providers.watched import watching


class OpenRouter(OpenAiCompatible):
    title = "OpenRouter"

    def _offers(self, spec: ModelSpec) -> bool:
        """By the model's own page, since the list of all models is megabytes long."""
        try:
            self._page(spec)
        except openai.NotFoundError:
            return False
        return True

    def offers(self, spec: ModelSpec, watch: Watch) -> list[Offer]:
        with watching(watch), self._explaining(spec):
            return list(map(Offer.model_validate, self._page(spec)["data"]["endpoints"]))

    def _page(self, spec: ModelSpec) -> Any:
        return self._client.get(f"/models/{quote(spec.name, safe='/:')}/endpoints", cast_to=object)

    def _dialect(self, spec: ModelSpec) -> Body:
        assert spec.route, "the connector requires one"
        return {
            "provider": {
                "order": [spec.route.provider],
                "quantizations": [spec.route.quantization],
                "allow_fallbacks": False,
            },
            "reasoning": {"enabled": spec.think},
            # Left out, the middle of a long prompt may be dropped silently.
            "transforms": [],
        }
