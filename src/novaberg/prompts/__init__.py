"""Text blocks in three layers: default, model, connector."""

from novaberg.prompts.library import Prompts

__all__ = ["Prompts"]
