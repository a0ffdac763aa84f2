"""Every kind of event. Importing this package makes all of them known to the log."""

from novaberg.domain.events import (
    access,
    conversation,
    files,
    guidance,
    knowledge,
    library,
    living,
    notes,
    operations,
    people,
    plans,
    sachlage,
    timeline,
)

__all__ = [
    "access",
    "conversation",
    "files",
    "guidance",
    "knowledge",
    "library",
    "living",
    "notes",
    "operations",
    "people",
    "plans",
    "sachlage",
    "timeline",
]
