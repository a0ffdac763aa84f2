"""Model roles, connectors, providers and embedders."""
