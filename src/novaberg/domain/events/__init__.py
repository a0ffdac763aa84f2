"""Every kind of event. Importing this package makes all of them known to the log."""

from novaberg.domain.events import conversation, knowledge, people, timeline

__all__ = ["conversation", "knowledge", "people", "timeline"]
