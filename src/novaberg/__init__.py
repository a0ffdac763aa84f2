"""Memory and conversation backend of a personal AI companion."""
