"""Queries on emotion, the character and Praegung."""
