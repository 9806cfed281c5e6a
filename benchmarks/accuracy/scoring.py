"""Score lone rooms in process, by the steps that a client of the service would take."""

from collections import defaultdict
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy.spaces import Space
from occupancy.model import TOP, Model, Predictions, Tracker, TrainingData, TrainingOptions, predict, questions, train
from occupancy.model.hyperparameters import Hyperparameters
from occupancy.readings import Labels, Values

Scores = dict[str, float]


def balanced_accuracy(labels: Values, said: NDArray[np.generic]) -> float:
    """said: 1, 0, or -1 for no answer, which is wrong."""
    return fmean(float(np.mean(said[(labels > 0) == side] == side)) for side in (True, False))


def flips(labels: Values, said: NDArray[np.generic]) -> float:
    return float(np.count_nonzero(np.diff(said.astype(int))) / np.count_nonzero(np.diff(labels > 0)))


def judged(space: Space, said: Predictions | Values) -> Scores:
    """said: for each test row, the answer or a probability."""
    truth, probability = space.labels[space.cut :], said.probability if isinstance(said, Predictions) else said
    states = said.occupied if isinstance(said, Predictions) else np.where(np.isnan(said), -1, said > 0.5)
    brier = float(np.nan_to_num((probability - (truth > 0)) ** 2, nan=1).mean())
    return {"accuracy": balanced_accuracy(truth, states), "flips": flips(truth, states), "brier": brier}


def fit(space: Space, labels: Labels | None = None, settings: Hyperparameters | None = None) -> Model:
    data = TrainingData(space.readings(space.cut), labels=labels or Labels.of())
    return train({TOP: data}, TrainingOptions(space.timezone), settings=settings)


def stream(space: Space, model: Model, stop: int | None = None) -> Predictions:
    return predict(model, {TOP: space.readings(stop)}, space.times[space.cut : stop])[TOP]


def answers(space: Space, times: list[int]) -> Labels:
    truth = space.labels[np.maximum(np.searchsorted(space.times[: space.cut], times, side="right") - 1, 0)]
    return Labels.of(times, times, truth > 0, np.floor(truth) if space.counts else np.full(len(times), np.nan))


def ask(space: Space, model: Model, limit: int = 20) -> Labels:
    return answers(space, questions(model, {TOP: space.readings(space.cut)}, TOP, Labels.of(), limit))


def snapshots(space: Space, model: Model) -> float:
    """One row at a time, laid over a history that ends where the fitting did."""
    tracker = Tracker(model, {TOP: space.readings(space.cut)})
    rows = range(space.cut, len(space.times), max(1, (len(space.times) - space.cut) // 400))
    said = []
    for row in rows:
        overlay = {name: float(values[row]) for name, values in space.columns.items() if np.isfinite(values[row])}
        occupied = tracker.predict(TOP, int(space.times[row]), overlay)["occupied"]
        said.append(-1 if occupied is None else occupied)
    return balanced_accuracy(space.labels[list(rows)], np.array(said))


def score(space: Space) -> Scores:
    model, truth = fit(space), space.labels[space.cut :]
    said = stream(space, model)
    for share in (0.3, 0.55):
        short = stream(space, model, space.cut + int(len(truth) * share)).probability
        if not np.allclose(short, said.probability[: len(short)], atol=1e-4, equal_nan=True):
            raise AssertionError(f"{space.name}: an answer changes with later rows")
    scores, taught = judged(space, said), stream(space, fit(space, ask(space, model)))
    scores["no_labels"] = scores.pop("accuracy")
    scores["snapshot"] = snapshots(space, model)
    scores["answers_20"] = balanced_accuracy(truth, taught.occupied)
    if space.counts:
        scores["count_mae"] = float(np.abs(np.nan_to_num(taught.count) - truth).mean())
    return scores


def over_buildings(spaces: list[Space], scores: list[Scores]) -> Scores:
    """The mean within each building, then over buildings."""
    buildings = defaultdict(list)
    for space, result in zip(spaces, scores, strict=True):
        buildings[space.building].append(result)
    return _mean([_mean(results) for results in buildings.values()])


def _mean(results: list[Scores]) -> Scores:
    columns = dict.fromkeys(column for result in results for column in result)
    return {column: fmean(result[column] for result in results if column in result) for column in columns}
