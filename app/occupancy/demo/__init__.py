"""The demo: a service with a simulated home in it."""
