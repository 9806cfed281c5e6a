"""The Python library: models that need no server, and a client of a running service."""
