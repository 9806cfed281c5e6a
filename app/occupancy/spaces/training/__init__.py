"""Training a version, and deciding whether it takes over."""
