"""Every kind of event. Importing this package makes all of them known to the log."""

from novaberg.domain.events import conversation, knowledge, living, people, sachlage, timeline

__all__ = ["conversation", "knowledge", "living", "people", "sachlage", "timeline"]
