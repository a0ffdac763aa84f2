"""The pure rules of services: plans, requests in plain words, notes."""
