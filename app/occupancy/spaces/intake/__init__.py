"""Taking readings in."""
