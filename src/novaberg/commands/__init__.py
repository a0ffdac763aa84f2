"""One handler per write: load, decide, append."""
