"""From one room's readings to features: numbers that are 0 at rest and grow with activity."""
