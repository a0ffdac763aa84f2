"""Every projection that the runner keeps."""

from novaberg.projections import fakten, messages, owed, people, timeline, turns

PROJECTIONS = tuple(
    module.PROJECTION for module in (messages, turns, owed, people, fakten, timeline)
)
