"""The link to Home Assistant, over its WebSocket and REST APIs."""
