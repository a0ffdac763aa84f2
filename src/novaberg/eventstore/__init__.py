"""The log: encrypted, hash-chained events on PostgreSQL."""
