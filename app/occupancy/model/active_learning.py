"""The moments whose answers would teach the model most."""

import numpy as np

from occupancy.features.grid import TICK
from occupancy.model.history import History
from occupancy.model.inputs import HomeReadings
from occupancy.model.labels import design, examples, posterior
from occupancy.model.layout import Flags
from occupancy.model.model import Model
from occupancy.model.odds import expit
from occupancy.model.replay import replayed_odds
from occupancy.model.signals import NEVER
from occupancy.readings import HOUR, SECOND, Labels, Readings, Times, Values

_CANDIDATES, _DETECTIONS = 600, 60
_DETECTION_EVERY = 7  # questions
_APART = HOUR // 2
_HUMILITY = 0.8  # a model without labels is sometimes sure and wrong, so some questions must test what it is sure of


def questions(model: Model, readings: HomeReadings, key: str, labels: Labels, limit: int) -> list[int]:
    """The most useful first. None is within half an hour of another, or of a label."""
    if (room := model.rooms.get(key)) is None:
        return []
    history, taught = History(model.untaught(), readings), examples(labels)
    own = {name: series for name, series in readings.get(key, {}).items() if name in model.sensors(key)}
    spread, detections = _candidates(own, max(_CANDIDATES, 2 * limit), raw=model.raw), _detections(history, key)
    times = np.concatenate([taught.times, spread, detections])
    features, slots = history.observe(key, times).features, model.layout.clock.slots(times)
    usable, answered = np.isfinite(features).sum(axis=0) > 0, np.arange(len(times)) < len(taught.times)
    old, new, known = usable & answered, usable & ~answered, usable[answered]
    if model.raw:
        odds, terms = np.zeros(len(times)), 3 * room.states.shares(features).T
        precision = np.diag(1 + taught.weights[known] @ terms[old] * 2 / 3)
    else:
        odds = np.nan_to_num(replayed_odds(history, times, key))
        terms = design(room.states, odds, features, slots)
        mean, precision = posterior(odds[old], terms[old], taught.occupied[known], taught.weights[known])
        odds = odds + terms @ mean
    free = np.searchsorted(taught.times, times - _APART) == np.searchsorted(taught.times, times + _APART)
    detected = np.arange(len(times)) >= len(times) - len(detections)
    covariance = np.linalg.inv(precision).astype(float)
    return _choose(times[new], odds[new], terms[new], covariance, free[new].astype(float), detected[new], limit)


def _detections(history: History, key: str) -> Times:
    """Moments just after a detector came on. In a hall they are too brief to be picked by chance."""
    layout, edges = history.model.layout, history.signals.edges(NEVER, -NEVER)
    rows = np.flatnonzero(layout.in_space[key] & ~layout.handled)
    times = edges.times[np.isin(edges.rows, rows) & (edges.before == 0) & (edges.after == 1)]
    return np.asarray(times[:: len(times) // _DETECTIONS + 1] // SECOND * SECOND + SECOND)


def _candidates(readings: Readings, limit: int, *, raw: bool) -> Times:
    """Times of readings, evenly spread over time, and the quiet stretches between them too."""
    stored = [series.times for series in readings.values() if len(series)]
    if not stored:
        return np.empty(0, dtype=np.int64)
    times = np.unique(np.concatenate(stored))
    spans = np.minimum(np.diff(times, append=times[-1] + TICK), 8 * HOUR)
    passed = np.cumsum(spans) - spans
    picks = ((np.arange(limit) + 0.5) / limit * spans.sum()).astype(np.int64)
    rows = np.searchsorted(passed, picks, side="right") - 1
    into = picks - passed[rows]
    return np.unique(times[rows] + (0 if raw else into // HOUR * HOUR))


def _choose(
    times: Times, odds: Values, terms: Values, covariance: Values, free: Values, detected: Flags, limit: int
) -> list[int]:
    """Greedily, by how much an answer would shrink the doubt over all the other moments."""
    chosen: list[int] = []
    while len(chosen) < limit and free.any():
        spread = terms @ covariance
        variance = (spread * terms).sum(axis=1)
        expected = expit(_HUMILITY * odds / np.sqrt(1 + np.pi / 8 * variance))
        doubt = expected * (1 - expected)
        reach = ((spread @ ((terms.T * doubt) @ terms)) * spread).sum(axis=1)
        # Odd moments have the most leverage, and the least to say of ordinary ones.
        worth = reach / (variance + 1 / (doubt + 1e-9)) / np.sqrt(variance)
        due = len(chosen) % _DETECTION_EVERY == 2 and (free * detected).any()
        best = int(np.argmax(free * (detected if due else 1) * (1e-12 + worth)))
        chosen.append(int(times[best]))
        covariance = covariance - np.outer(spread[best], spread[best]) / (variance[best] + 1 / (doubt[best] + 1e-9))
        free[np.abs(times - times[best]) < _APART] = 0
    return chosen
