"""The Matrix channel: an application service that is a client of the WebSocket."""
