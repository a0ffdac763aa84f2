"""Dramatiq actors and what they run."""
