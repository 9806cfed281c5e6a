"""A simpler simulation, minute by minute, of rooms that are each used alone. Tests rest on its exact numbers."""

from occupancy.simulation.separate_rooms.rooms import SimulatedRoom, simulate_rooms

__all__ = ["SimulatedRoom", "simulate_rooms"]
