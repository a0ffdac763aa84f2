from datetime import UTC, datetime, timedelta


class Clock:
    """Runs like a real clock, and can be set."""

    def __init__(self):
        self._offset = timedelta(0)

    def __call__(self):
        return datetime.now(UTC) + self._offset

    def set(self, at):
        self._offset = datetime.fromisoformat(at) - datetime.now(UTC)

    def advance(self, **amount):
        self._offset += timedelta(**amount)

    def mark(self):
        """Now, for use as `known_at`."""
        return self().isoformat()
