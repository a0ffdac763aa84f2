"""Queries on what Pixie has to do, and has done."""
