"""Every projection that the runner keeps."""

from novaberg.projections import fakten, living, messages, owed, people, sachlage, timeline, turns

PROJECTIONS = tuple(
    module.PROJECTION
    for module in (messages, turns, owed, people, fakten, timeline, sachlage, living)
)
