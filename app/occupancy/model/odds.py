"""Probabilities and log-odds."""

import numpy as np

from occupancy.readings import Values


def expit(odds: Values) -> Values:
    return 0.5 + 0.5 * np.tanh(0.5 * odds)


def logit(probability: Values) -> Values:
    return np.log((probability + 1e-9) / (1.000000001 - probability))
