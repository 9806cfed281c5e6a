"""The filter against the textbook recursions, on the full joint state."""

from functools import partial

import numpy as np
import pytest

from occupancy.model import TOP, TrainingData, TrainingOptions, prior_model
from occupancy.model.filter import initial_belief
from occupancy.model.history import History
from occupancy.model.replay import prepare
from occupancy.model.signals import prolonged, pulses
from occupancy.readings import HOUR, MINUTE, Series


def chain_of(seed):
    rng = np.random.default_rng(seed)
    readings = {
        room: {f"{room}_motion": Series.of(np.sort(rng.integers(0, HOUR, 9)), np.arange(9) % 2)} for room in ("a", "b")
    }
    spaces = {TOP: TrainingData({})} | {room: TrainingData(own, parent=TOP) for room, own in readings.items()}
    history = History(prior_model(spaces, TrainingOptions()), readings)
    return prepare(history, 0, HOUR, np.empty(0, dtype=np.int64))[0]


@pytest.mark.parametrize("cells", [2**9, 2**18])
@pytest.mark.parametrize("seed", range(3))
def test_a_pair_is_filtered_and_smoothed_exactly(seed, cells, monkeypatch):
    monkeypatch.setattr("occupancy.model.filter._BLOCK_CELLS", cells)
    chain = chain_of(seed)
    rows, places = np.arange(chain.steps.chain), chain.layout.state_places
    first, second = np.indices((len(places), len(places)))
    together = places[first] == places[second]
    first, second = np.where(together, np.minimum(first, second), first), np.where(together, -1, second)
    moves = chain.dynamics.at(chain.steps, chain.emission, rows).matrices.astype(float)
    silence, event = (
        (odds[:, first] * odds[:, second]).reshape(len(rows), -1)
        for odds in (chain.emission.silence, chain.emission.event)
    )
    steps = [silence[k, :, None] * np.kron(*moves[k]) * event[k] for k in rows]
    start = initial_belief(chain.layout)
    past, future = [start.ravel().astype(float)], [np.ones(start.size)]
    for step, reverse in zip(steps, reversed(steps), strict=True):
        past.append(past[-1] @ step / (past[-1] @ step).sum())
        future.insert(0, reverse @ future[0] / (reverse @ future[0]).max())
    smoothed = np.array(past[1:]) * future[1:]

    filtered = np.concatenate([block.beliefs for *_, block in chain.forward(start[None].copy(), rows[:, None])])
    found = np.concatenate([piece.beliefs for piece in chain.smooth(start[None].copy(), rows[:, None])][::-1])
    np.testing.assert_allclose(filtered.reshape(len(rows), -1), past[1:], atol=1e-3)
    np.testing.assert_allclose(found.reshape(len(rows), -1), smoothed / smoothed.sum(axis=1, keepdims=True), atol=1e-3)


def test_without_detectors_no_probability_is_lost_or_made():
    chain = chain_of(0)
    deaf = chain.emission.watched.sum(axis=1) + chain.emission.announced.sum(axis=1) == 0
    moves = chain.dynamics.at(chain.steps, chain.emission, np.flatnonzero(deaf))
    assert deaf.sum() > 1
    np.testing.assert_allclose(moves.matrices.sum(axis=3), 1, atol=1e-4)


@pytest.mark.parametrize("shape", [prolonged, partial(pulses, revivals=np.array([5 * MINUTE]))])
@pytest.mark.parametrize("seed", range(5))
def test_shaping_a_signal_does_not_look_ahead(shape, seed):
    rng = np.random.default_rng(seed)
    series = Series.of(rng.integers(0, 10 * MINUTE, 40), rng.choice([0, 1, np.nan], 40, p=[0.45, 0.45, 0.1]))
    for at in rng.integers(series.times[0], 11 * MINUTE, 20).tolist():
        whole, so_far = (shape(part, 20_000).between(at, at) for part in (series, series.take(series.times <= at)))
        np.testing.assert_array_equal(whole.values[-1], so_far.values[-1])
