"""Queries over the read tables."""
