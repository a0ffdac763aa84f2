"""Every kind of event. Importing this package makes all of them known to the log."""

from novaberg.domain.events import (
    access,
    conversation,
    knowledge,
    living,
    operations,
    people,
    plans,
    sachlage,
    timeline,
)

__all__ = [
    "access",
    "conversation",
    "knowledge",
    "living",
    "operations",
    "people",
    "plans",
    "sachlage",
    "timeline",
]
