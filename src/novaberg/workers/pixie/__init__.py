"""Pixie, the mind that works between conversations, and speaks first."""
