"""Recall: finding the messages that answer a question."""
