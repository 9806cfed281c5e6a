"""From features to occupancy, for a whole home."""
