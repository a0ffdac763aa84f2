from datetime import UTC, datetime, timedelta

# Recorded time never goes back, and an instance records its embedder as it starts.
START = "2026-01-05T12:00:00+01:00"


class Clock:
    """Runs like a real clock, and can be set."""

    def __init__(self):
        self.set(START)

    def __call__(self):
        return datetime.now(UTC) + self._offset

    def set(self, at):
        self._offset = datetime.fromisoformat(at) - datetime.now(UTC)

    def advance(self, **amount):
        self._offset += timedelta(**amount)

    def mark(self):
        """Now, for use as `known_at`."""
        return self().isoformat()
