"""How much the figures owe to the constants: choose each again, leaving one building or home out."""

from unittest.mock import patch

import numpy as np

from benchmarks.accuracy.homes import Home, score_home
from benchmarks.accuracy.scoring import fit, judged, stream
from benchmarks.accuracy.spaces import Space
from occupancy.features import scaling
from occupancy.model import priors, room_states, weekly_prior, weighting
from occupancy.model.hyperparameters import Hyperparameters

_FACTORS = (0.5, 1.0, 2.0)
_OF_ROOMS = {
    "The scale of a feature, as a share of Otsu's threshold": (scaling, "EVEN_SHARE"),
    "The weight left to a feature that agrees with no other": (weighting, "LEAST_AGREEMENT"),
    "The cap on a component's precision": (room_states, "PRECISION"),
    "The tempering of the mixture's evidence": (room_states, "TEMPERING"),
    "The weight of the weekly prior": (weekly_prior, "WEIGHT"),
}
_OF_HOMES = {
    "Events that a prior is worth": "prior_events",
    "Rounds of learning": "rounds",
    "Seconds of silence after which it counts half": "silence_patience",
    "Seconds for which a used door lets people through": "door_window",
    "Caution before going off, in log-odds": "caution",
    "Prior seconds until someone who moves is still": "SETTLE",
    "Prior seconds until someone who rests stirs": "ROUSE",
}


def room_sensitivity(spaces: list[Space]) -> list[list[object]]:
    rows = []
    for name, (module, constant) in _OF_ROOMS.items():
        value, runs = getattr(module, constant), []
        for factor in _FACTORS:
            with patch.object(module, constant, value * factor):
                runs.append(_by_building(spaces))
        rows.append(_row(name, value, runs))
    return rows


def home_sensitivity(homes: list[Home]) -> list[list[object]]:
    rows, usual = [], [score_home(home, home.fit())["f1"] for home in homes]
    for name, constant in _OF_HOMES.items():
        value = getattr(priors if constant.isupper() else Hyperparameters(), constant)
        runs = [usual if factor == 1 else _by_home(homes, constant, type(value)(value * factor)) for factor in _FACTORS]
        rows.append(_row(name, value, runs))
    return rows


def _row(name: str, value: float, runs: list[list[float]]) -> list[object]:
    """Its value, the worst and the best score, and the score when each group gets the value that suits the others."""
    scores = np.array(runs)
    chosen, means = (scores.sum(axis=1, keepdims=True) - scores).argmax(axis=0), scores.mean(axis=1)
    return [name, f"{value:g}", means.min(), means.max(), scores[chosen, np.arange(len(chosen))].mean()]


def _by_home(homes: list[Home], constant: str, value: float) -> list[float]:
    if constant.islower():
        return [score_home(home, home.fit(Hyperparameters(**{constant: value})))["f1"] for home in homes]
    with patch.object(priors, constant, value):
        return [score_home(home, home.fit())["f1"] for home in homes]


def _by_building(spaces: list[Space]) -> list[float]:
    scores = np.array([judged(space, stream(space, fit(space)))["accuracy"] for space in spaces])
    buildings = np.array([space.building for space in spaces])
    return [scores[buildings == building].mean() for building in np.unique(buildings)]
