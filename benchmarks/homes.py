"""Training and replaying simulated homes, beside hmmlearn with as many states."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from benchmarks.harness import Row, interleaved, run
from occupancy.model import TOP, Model, Tracker, TrainingData, TrainingOptions, predict, train
from occupancy.model.history import History
from occupancy.readings import DAY, MINUTE, SECOND, Series
from occupancy.simulation import HOMES, simulate

_PEER_STEPS = 100
_PEER = "hmmlearn, worked out"


def measure(quick: bool) -> list[Row]:
    return [*_home("usual", 14 if quick else 90, compared=True), *([] if quick else _home("large", 90, compared=False))]


def _home(name: str, days: int, *, compared: bool) -> Iterator[Row]:
    run = simulate(HOMES[name], days=days, seed=5)
    parents = run.parents | {TOP: None}
    spaces = {key: TrainingData(run.readings.get(key, {}), name=key, parent=up) for key, up in parents.items()}
    started, model = time.process_time(), train(spaces, TrainingOptions(run.timezone))
    trained, week = time.process_time() - started, np.arange(run.end - 7 * DAY, run.end, 10 * MINUTE)
    [replayed] = interleaved(partial(predict, model, run.readings, week, model.keys), rounds=1)
    if compared:
        events = len(History(model, run.readings).signals.edges(int(week[0]), run.end).times)
        one_round, forward = _peer_seconds_a_step(model)
        yield Row(f"Train the {name} home", trained, peer=one_round * events * model.settings.rounds, peer_name=_PEER)
        yield Row("Replay a week of it", replayed, peer=forward * events, peer_name=_PEER)
    else:
        yield Row(f"Train the {name} home", trained)
        yield Row("Replay a week of it", replayed)
    yield Row("From motion to every space's answer in it, in the model alone", _live(model, run) * 1e3, "ms")


def _peer_seconds_a_step(model: Model) -> tuple[float, float]:
    """A day would take it hours, so it is timed on a few steps."""
    symbols = np.random.default_rng(0).integers(2 * len(model.layout.detectors), size=(_PEER_STEPS, 1))
    peer = CategoricalHMM(model.layout.states**2, n_iter=1, implementation="scaling", random_state=0)
    peer.fit(symbols).init_params = ""
    one_round, forward = interleaved(partial(peer.fit, symbols), partial(peer.score, symbols), rounds=1)
    return one_round / _PEER_STEPS, forward / _PEER_STEPS


def _live(model: Model, run) -> float:
    recent = {
        key: {n: s.between(run.end - 3 * DAY, run.end) for n, s in own.items()} for key, own in run.readings.items()
    }
    tracker, channel = Tracker(model, recent), model.layout.detectors[int(model.layout.motion.argmax())]
    moments = iter(range(run.end + SECOND, run.end + DAY, 5 * SECOND))

    def move() -> None:
        at = next(moments)
        tracker.add(channel.space, {channel.sensor: Series.of([at], [at // (5 * SECOND) % 2])})
        tracker.predict_all(model.keys, at)

    return interleaved(move, rounds=21)[0]


if __name__ == "__main__":
    run(measure)
