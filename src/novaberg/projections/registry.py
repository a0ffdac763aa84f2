"""Every projection that the runner keeps."""

from novaberg.projections import (
    access,
    costs,
    events,
    fakten,
    living,
    messages,
    operations,
    owed,
    people,
    plans,
    sachlage,
    timeline,
    turns,
)

PROJECTIONS = (
    messages.PROJECTION,
    turns.PROJECTION,
    owed.PROJECTION,
    people.PROJECTION,
    fakten.PROJECTION,
    timeline.PROJECTION,
    sachlage.PROJECTION,
    living.PROJECTION,
    events.PROJECTION,
    access.PROJECTION,
    operations.PROJECTION,
    costs.PROJECTION,
    plans.PROJECTION,
)
