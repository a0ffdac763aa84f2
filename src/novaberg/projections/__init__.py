"""From the log to read tables."""
