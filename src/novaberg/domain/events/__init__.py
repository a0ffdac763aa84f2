"""Every kind of event. Importing this package makes all of them known to the log."""

from novaberg.domain.events import (
    access,
    character,
    conversation,
    emotion,
    files,
    guidance,
    knowledge,
    library,
    living,
    notes,
    operations,
    people,
    plans,
    praegung,
    sachlage,
    timeline,
)

__all__ = [
    "access",
    "character",
    "conversation",
    "emotion",
    "files",
    "guidance",
    "knowledge",
    "library",
    "living",
    "notes",
    "operations",
    "people",
    "plans",
    "praegung",
    "sachlage",
    "timeline",
]
