"""From times as files spell them to instants."""
