"""Score the estimator in process, by the steps that a client of the service would take."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy.spaces import Space
from occupancy.estimator import Model, Predictions, Tracker, TrainingData, TrainingOptions, predict, questions, train
from occupancy.readings import Labels, Values

Scores = dict[str, float]


def balanced_accuracy(labels: Values, said: NDArray[np.generic]) -> float:
    """said: 1, 0, or -1 for no answer, which is wrong."""
    return fmean(float(np.mean(said[(labels > 0) == side] == side)) for side in (True, False))


def flips(labels: Values, said: NDArray[np.generic]) -> float:
    return float(np.count_nonzero(np.diff(said.astype(int))) / np.count_nonzero(np.diff(labels > 0)))


def judged(space: Space, probability: Values) -> Scores:
    """probability: for each test row, NaN for no answer."""
    truth, said = space.labels[space.cut :], np.where(np.isnan(probability), -1, probability > 0.5)
    brier = float(np.nan_to_num((probability - (truth > 0)) ** 2, nan=1).mean())
    return {"accuracy": balanced_accuracy(truth, said), "flips": flips(truth, said), "brier": brier}


def fit(space: Space, labels: Labels | None = None) -> Model:
    data = TrainingData(space.readings(space.cut))
    return train(data if labels is None else replace(data, labels=labels), TrainingOptions(space.timezone))


def stream(space: Space, model: Model, stop: int | None = None) -> Predictions:
    return predict(model, space.readings(stop), space.times[space.cut : stop])


def answers(space: Space, times: list[int]) -> Labels:
    truth = space.labels[np.maximum(np.searchsorted(space.times[: space.cut], times, side="right") - 1, 0)]
    return Labels.of(times, times, truth > 0, np.floor(truth) if space.counts else np.full(len(times), np.nan))


def ask(space: Space, model: Model, limit: int = 20) -> Labels:
    return answers(space, questions(model, space.readings(space.cut), Labels.of(), limit))


def snapshots(space: Space, model: Model) -> float:
    """One row at a time, laid over a history that ends where the fitting did."""
    tracker = Tracker(model, space.readings(space.cut))
    rows = range(space.cut, len(space.times), max(1, (len(space.times) - space.cut) // 400))
    said = []
    for row in rows:
        overlay = {name: float(values[row]) for name, values in space.columns.items() if np.isfinite(values[row])}
        occupied = tracker.predict(int(space.times[row]), overlay)["occupied"]
        said.append(-1 if occupied is None else occupied)
    return balanced_accuracy(space.labels[list(rows)], np.array(said))


def score(space: Space) -> Scores:
    model, truth = fit(space), space.labels[space.cut :]
    said = stream(space, model).probability
    for share in (0.3, 0.55):
        short = stream(space, model, space.cut + int(len(truth) * share)).probability
        if not np.allclose(short, said[: len(short)], atol=1e-6, equal_nan=True):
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
