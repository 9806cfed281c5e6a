"""How much the figures owe to the constants: choose each again, leaving one building out."""

from unittest.mock import patch

import numpy as np

from benchmarks.accuracy.scoring import fit, judged, stream
from benchmarks.accuracy.spaces import Space
from occupancy.estimator import calibration, consensus, judgement, rhythm, states

_FACTORS = (0.5, 0.75, 1.0, 1.5, 2.0)
_CONSTANTS = {
    "A sign's even point, as a share of the parting point": (calibration, "EVEN_SHARE"),
    "Trust left to a sign that agrees with no other": (consensus, "LEAST_AGREEMENT"),
    "The same for a plug or a lamp, beside a sensor of people": (consensus, "LEAST_AGREEMENT_OF_THINGS"),
    "Share of the busy time that one must show for its rest to count fully": (consensus, "TELLING_SHARE"),
    "Sharpness of the vote": (consensus, "SHARPNESS"),
    "Cap on a component's precision": (states, "PRECISION"),
    "Tempering of the states' evidence": (states, "TEMPERING"),
    "Weight of the rhythm": (rhythm, "WEIGHT"),
    "Odds against a room that is not slept in, at night": (rhythm, "ASLEEP"),
    "Memory": (judgement, "STICKINESS"),
}


def sensitivity(spaces: list[Space]) -> list[list[object]]:
    """For each constant: its value, the worst and the best score, and the score when chosen on the other buildings."""
    rows = []
    for name, (module, constant) in _CONSTANTS.items():
        value, runs = getattr(module, constant), []
        for factor in _FACTORS:
            with patch.object(module, constant, value * factor):
                runs.append(_by_building(spaces))
        scores = np.array(runs)
        chosen = (scores.sum(axis=1, keepdims=True) - scores).argmax(axis=0)
        means = scores.mean(axis=1)
        rows.append([name, f"{value:g}", means.min(), means.max(), scores[chosen, np.arange(len(chosen))].mean()])
    return rows


def _by_building(spaces: list[Space]) -> list[float]:
    scores = np.array([judged(space, stream(space, fit(space)).probability)["accuracy"] for space in spaces])
    buildings = np.array([space.building for space in spaces])
    return [scores[buildings == building].mean() for building in np.unique(buildings)]
