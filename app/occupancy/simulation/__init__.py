"""Simulated homes, for the demo, tests and benchmarks. None of their data is real.

People live by routines and move in bursts, and devices see what they can of that. Nothing here knows how occupancy is
estimated, so that the simulation can show where an estimator is wrong.
"""

from occupancy.simulation.history import history_csv
from occupancy.simulation.homes import HOMES
from occupancy.simulation.plan import Home
from occupancy.simulation.run import Simulation, simulate

__all__ = ["HOMES", "Home", "Simulation", "history_csv", "simulate"]
