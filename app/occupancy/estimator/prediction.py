"""Answers for many moments at once."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from occupancy.estimator.clock import LOOKBACK, TICK, covered
from occupancy.estimator.explanation import explain_rows
from occupancy.estimator.judgement import MEMORY_TICKS, memory
from occupancy.estimator.model import LEVELS, Model
from occupancy.estimator.odds import chance
from occupancy.estimator.senses import Backdrop, Present
from occupancy.readings import Readings, Times, Values, Vectors

_BLOCK = 4096  # ticks. Each needs those of the two hours before it, which for sparse rows are many more.
_NO_READING = "No sensor that the model relies on has a usable reading: they are unavailable, stale or were not sent."
_UNNAMED = "The clusters have no meaning yet. Give labels to say which are occupied."


@dataclass(frozen=True, slots=True)
class Predictions:
    """Where there is no answer, `probability` and `count` are NaN, and `occupied` and `cluster` are -1."""

    model: Model
    probability: Values
    occupied: NDArray[np.int8]
    count: Values
    cluster: Times
    cluster_probability: Values
    missing: NDArray[np.bool_]
    explanations: list[list[dict[str, Any]]] | None

    def take(self, rows: NDArray[np.intp]) -> "Predictions":
        arrays: dict[str, Any] = {
            name: value[rows] for name in self.__slots__ if isinstance(value := getattr(self, name), np.ndarray)
        }
        return replace(self, **arrays, explanations=self.explanations and [self.explanations[row] for row in rows])

    def distinct(self) -> tuple[list[dict[str, Any]], list[int]]:
        """`rows` without repeats, and for every answer, which of those it is."""
        if self.explanations:
            return self.rows(), list(range(len(self.explanations)))
        rounded = np.floor([self.probability * 1e4 + 0.5, self.cluster_probability * 1e4 + 0.5, self.count * 10 + 0.5])
        shown = np.column_stack([*np.nan_to_num(rounded, nan=-1), self.occupied, self.cluster, self.missing])
        keys = shown.astype(np.int32, order="C").view(f"S{4 * shown.shape[1]}").ravel()
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        return self.take(firsts).rows(), which.tolist()

    def rows(self) -> list[dict[str, Any]]:
        names, gaps = list(self.model.sensors), self.missing.any(axis=1)
        missing: list[list[str]] = [[] for _ in self.cluster]
        for row, absent in zip(np.flatnonzero(gaps).tolist(), self.missing[gaps].tolist(), strict=True):
            missing[row] = list(compress(names, absent))
        columns = (self.probability, self.count, self.cluster, self.cluster_probability)
        rows = [as_row(self.model, *row) for row in zip(*(c.tolist() for c in columns), missing, strict=True)]
        for answer, explanation in zip(rows, self.explanations or (), strict=False):
            answer["explanation"] = explanation
        return rows


def as_row(
    model: Model, probability: float, count: float, cluster: int, share: float, missing: list[str]
) -> dict[str, Any]:
    answered, placed, occupied = probability == probability, cluster >= 0, probability > 0.5
    return {
        "occupied": occupied if answered else None,
        "probability": int(probability * 1e4 + 0.5) / 1e4 if answered else None,
        "level": (model.levels[cluster] if occupied else LEVELS[0]) if answered else None,
        "count": int(count * 10 + 0.5) / 10 * occupied if answered and count == count else None,
        "cluster": cluster if placed else None,
        "cluster_probability": int(share * 1e4 + 0.5) / 1e4 if placed else None,
        "missing": missing,
        "reason": None if answered else _why_unnamed(model) if placed else _NO_READING,
        "flags": model.codes.copy(),
    }


def _why_unnamed(model: Model) -> str:
    return model.flags[0].message if model.flags else _UNNAMED


def predict(model: Model, readings: Readings, times: ArrayLike, explain: bool = False) -> Predictions:
    """Each answer uses only the readings at or before its time."""
    at = np.asarray(times, dtype=np.int64)
    backdrop, held = slow_state(model, readings, at // TICK)
    return _answer(model, model.senses.present(readings, at), backdrop, held, explain)


def predict_vectors(model: Model, vectors: Vectors, explain: bool = False) -> Predictions:
    return _answer(model, *model.senses.observe_vectors(vectors), np.zeros(len(vectors)), explain)


def slow_state(model: Model, readings: Readings, ticks: Times) -> tuple[Backdrop, Values]:
    """The backdrop and the memory at these tick numbers, from the readings before each."""
    wanted, rows = np.unique(ticks, return_inverse=True)
    if model.raw or not len(ticks):
        return model.senses.backdrop({}, ticks * TICK), np.zeros(len(ticks))
    blocks = [_slow_block(model, readings, wanted[at : at + _BLOCK]) for at in range(0, len(wanted), _BLOCK)]
    gain, offset, slots, held = (
        np.concatenate(parts, axis=-1).take(rows, axis=-1) for parts in zip(*blocks, strict=True)
    )
    return Backdrop(gain, offset, slots), held


def _slow_block(model: Model, readings: Readings, ticks: Times) -> tuple[Values, Values, Times, Values]:
    grid = covered(ticks - MEMORY_TICKS + 1, ticks)
    start, end = int(ticks[0]) * TICK - LOOKBACK, int(ticks[-1]) * TICK
    readings = {name: series.between(start, end) for name, series in readings.items()}
    backdrop, rows = model.senses.backdrop(readings, grid * TICK), grid.searchsorted(ticks)
    signs = model.senses.signs(model.senses.present(readings, grid * TICK - 1), backdrop)
    odds = model.judge.odds(signs, model.judge.states.shares(signs), backdrop.slots)
    held = memory(grid, np.where(np.isfinite(signs).any(axis=0), odds, 0.0))
    return backdrop.gain[:, rows], backdrop.offset[:, rows], backdrop.slots[rows], held[rows]


def novelty(model: Model, readings: Readings, start: int, end: int) -> float:
    """The share of the period, where there are readings, that is rarer than nearly all of the training data."""
    signs, _ = model.senses.signs_at(
        readings, covered(np.array([-(-start // TICK)]), np.array([end // TICK]), 2000) * TICK
    )
    signs = signs[:, np.isfinite(signs).any(axis=0)]
    return float(np.mean(model.judge.states.typicality(signs) < model.typical)) if signs.size else 0.0


def _answer(model: Model, present: Present, backdrop: Backdrop, held: Values, explain: bool) -> Predictions:
    signs = model.senses.signs(present, backdrop)
    shares, missing = model.judge.states.shares(signs), present.missing()
    usable = np.isfinite(signs).any(axis=0) & ~missing.all(axis=0)
    probability = np.where(usable, chance(model.judge.odds(signs, shares, backdrop.slots) + held), np.nan)
    occupied = np.where(np.isnan(probability), -1, probability > 0.5).astype(np.int8)
    people = model.counter.people(signs, shares) if model.counter else np.nan
    return Predictions(
        model,
        probability,
        occupied,
        np.where(occupied < 0, np.nan, people * occupied),
        np.where(usable, shares.argmax(axis=0), -1),
        shares.max(axis=0),
        missing.T,
        explain_rows(model, present, signs, backdrop.slots, held) if explain else None,
    )
