"""Configuration that users paste into a hub, which then calls the plain REST routes."""
