"""Room occupancy from smart-home sensors."""
