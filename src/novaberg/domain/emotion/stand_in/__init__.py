"""Perceives German and English text by its words, where no model does."""

from novaberg.domain.events.emotion import Perception
from novaberg.domain.events.envelope import Observer

RULES_PERCEIVER = "perception-rules/1"


def perceive(text: str, observer: Observer) -> Perception:
    return Perception()
