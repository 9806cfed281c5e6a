"""Answers for many moments at once."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from occupancy.features.grid import NO_SLOT
from occupancy.features.quality import LEARNING, UNINFORMATIVE
from occupancy.model.controls import Controls
from occupancy.model.decision import OVERRIDE
from occupancy.model.explanation import Explanation, explain, explain_numbers
from occupancy.model.history import History
from occupancy.model.inputs import HomeReadings
from occupancy.model.layout import TOP, Flags
from occupancy.model.model import Model
from occupancy.model.odds import expit, logit
from occupancy.model.replay import Filtered, Outcome, replay
from occupancy.model.room import LEVELS, Observation
from occupancy.model.vectors import vector_features
from occupancy.readings import Times, Values, Vectors

Row = dict[str, Any]
States = NDArray[np.int8]  # 1, 0, or -1 for no answer

PRECISION = 10_000
_NO_STATE, _BLANK = np.int8(-1), np.array([np.nan, 0.0])
_NO_READING = "No sensor that the model relies on has a usable reading: they are unavailable, stale or were not sent."
_FEED_DOWN = "Nothing has come from the hub for longer than usual, so its last readings are stale."
_UNNAMED = "The clusters have no meaning yet. Give labels to say which are occupied."
_TOO_EARLY = "This space has no on/off sensor, and its other sensors need 6 hours of readings before they can tell."


@dataclass(frozen=True, slots=True)
class Predictions:
    """One space's. Without an answer, numbers are NaN, and states and `cluster` are -1. missing: (n, sensors)."""

    model: Model
    key: str
    probability: Values
    occupied: States
    settled: States
    asleep: States
    count: Values
    cluster: Times
    cluster_probability: Values
    alive: Flags
    missing: Flags
    explanations: list[Explanation] | None = None

    @classmethod
    def joined(cls, parts: list["Predictions"]) -> "Predictions":
        names = [name for name in cls.__slots__ if isinstance(getattr(parts[0], name), np.ndarray)]
        arrays: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        explanations = parts[0].explanations and [one for part in parts for one in part.explanations or ()]
        return replace(parts[0], **arrays, explanations=explanations)

    def take(self, rows: NDArray[np.intp]) -> "Predictions":
        arrays: dict[str, Any] = {
            name: value[rows] for name in self.__slots__ if isinstance(value := getattr(self, name), np.ndarray)
        }
        return replace(self, **arrays, explanations=self.explanations and [self.explanations[row] for row in rows])

    def shown_probabilities(self) -> Times:
        """(2, n): `probability` and `cluster_probability` in steps of 1 / PRECISION, or -1 where there is none."""
        steps = np.fmax(np.array([self.probability, self.cluster_probability]) * PRECISION + 0.5, -1)
        return steps.astype(np.int64)

    def distinct(self, *, by_probability: bool = True) -> tuple[list[Row], list[int]]:
        """`rows` without repeats, and for every answer, which of those it is."""
        if self.explanations:
            return self.rows(), list(range(len(self.explanations)))
        states = self.occupied, self.settled, self.asleep, self.cluster, self.alive, self.missing
        numbers = np.fmax(self.count * 10 + 0.5, -1), *(self.shown_probabilities() if by_probability else ())
        shown = np.column_stack([*numbers, *states])
        keys = shown.astype(np.int32, order="C").view(f"S{4 * shown.shape[1]}").ravel()
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        return self.take(firsts).rows(), which.tolist()

    def rows(self) -> list[Row]:
        columns = (self.occupied, self.settled, self.asleep, self.count, self.cluster, self.alive, self.missing)
        listed = (*self.shown_probabilities().tolist(), *(column.tolist() for column in columns))
        rows = [self._row(*row) for row in zip(*listed, strict=True)]
        for row, explanation in zip(rows, self.explanations or (), strict=False):
            answered = row["occupied"] is not None
            row["explanation"] = explanation.pushes if answered else []
            row["summary"] = explanation.summary if answered else row["reason"]
        return rows

    def _row(
        self,
        probability: int,
        share: int,
        occupied: int,
        settled: int,
        asleep: int,
        count: float,
        cluster: int,
        alive: bool,
        missing: list[bool],
    ) -> Row:
        model, key, known, placed = self.model, self.key, occupied >= 0, cluster >= 0
        level = (model.rooms[key].levels[cluster] if placed else LEVELS[1]) if occupied > 0 else LEVELS[0]
        return {
            "occupied": bool(occupied) if known else None,
            "settled": bool(settled) if known else None,
            "asleep": bool(asleep) if asleep >= 0 else None,
            "probability": probability / PRECISION if known else None,
            "level": level if known else None,
            "count": int(count * 10 + 0.5) / 10 if count == count else None,
            "cluster": cluster if placed else None,
            "cluster_probability": share / PRECISION if placed else None,
            "missing": list(compress(model.sensors(key), missing)),
            "reason": None if known else self._why_not(placed=placed, alive=alive),
            "flags": [flag.code for flag in model.flags(key)],
        }

    def _why_not(self, *, placed: bool, alive: bool) -> str:
        flags = self.model.flags(self.key)
        if placed:
            return next((flag.message for flag in flags if flag in UNINFORMATIVE), _UNNAMED)
        if LEARNING in flags and not self.model.channels:
            return _TOO_EARLY
        return _NO_READING if alive else _FEED_DOWN


def predict(
    model: Model,
    readings: HomeReadings,
    times: ArrayLike,
    keys: Collection[str] = (TOP,),
    explain: bool = False,
    controls: Mapping[str, Controls] | None = None,
) -> dict[str, Predictions]:
    """Each answer uses only the readings at or before its time."""
    asked, which = np.unique(np.asarray(times, dtype=np.int64), return_inverse=True)
    history = History(model, readings, controls)
    outcomes = replay(history, asked if len(asked) else np.zeros(1, dtype=np.int64), keys)
    parts = [answered(history, outcome, keys, explained=explain) for outcome in outcomes]
    return {key: Predictions.joined([part[key] for part in parts]).take(which) for key in keys}


def answered(history: History, outcome: Outcome, keys: Collection[str], *, explained: bool) -> dict[str, Predictions]:
    model, filtered, (_, probability, causes, memory) = history.model, outcome.filtered, outcome.decision
    heard, alive = filtered.heard.copy(), filtered.alive
    for key, observed in outcome.observed.items():
        if model.rooms[key].named:
            heard[:, model.keys.index(key)] |= observed.heard
    usable = (heard @ model.is_source & alive[:, None]) | (causes == OVERRIDE)
    blank = _BLANK.take(usable)
    occupied, settled, asleep = _states(np.array([memory.occupied, memory.settled, memory.asleep]), usable)
    asleep = asleep if model.layout.tells_sleep else np.full_like(asleep, -1)
    probability, present, found = probability + blank, memory.occupied + blank, {}
    for key in keys:
        column, own = model.keys.index(key), outcome.observed.get(key)
        people = filtered.people[:, column] if model.layout.counts_people else np.nan
        found[key] = Predictions(
            model,
            key,
            probability[:, column],
            occupied[:, column],
            settled[:, column],
            asleep[:, column],
            _count(model, key, own, people) * present[:, column],
            *_clusters(own, own.placed & alive if own else alive & False),
            alive,
            _missing(history, key, filtered, own),
            explain(history, key, outcome) if explained else None,
        )
    return found


def predict_vectors(model: Model, vectors: Vectors, explain: bool = False, key: str = TOP) -> Predictions:
    nothing, unknown = np.full(len(vectors), np.nan), np.full(len(vectors), -1, dtype=np.int8)
    missing = np.isnan(vectors.select(tuple(model.sensors(key))).rows)
    odds, own, placed, count = nothing, None, np.zeros(len(vectors), dtype=bool), nothing
    if room := model.rooms.get(key):
        binary = [channel for channel in model.layout.detectors if channel.room == key]
        values, features = vector_features(room.feature_set, binary, vectors)
        own = room.observe(values, features, np.full(len(vectors), NO_SLOT))
        placed = own.placed
        odds = room.odds(own.shares) * (room.calibration.gain if room.calibration else 1) + own.offset
        detected = (features[room.feature_set.owners < 0] > 1).any(axis=0)
        odds = np.where(detected, np.maximum(odds, logit(np.array(model.settings.detector_trust))), odds)
        odds, count = np.where(placed, odds, np.nan), _count(model, key, own, np.nan)
    occupied = _states(odds > 0, np.isfinite(odds))
    explanations = explain_numbers(model, key, own, len(vectors)) if explain else None
    count, alive = np.where(occupied < 0, np.nan, count * occupied), np.ones(len(vectors), dtype=bool)
    return Predictions(
        model,
        key,
        expit(odds),
        occupied,
        occupied,
        unknown,
        count,
        *_clusters(own, placed),
        alive,
        missing,
        explanations,
    )


def _missing(history: History, key: str, filtered: Filtered, own: Observation | None) -> Flags:
    known = np.concatenate([filtered.known.T, np.isfinite(own.values)]) if own else filtered.known.T
    return ~(known.take(history.sensor_rows[key], axis=0) & filtered.alive).T


def _states(states: Flags, usable: Flags) -> States:
    return np.where(usable, states.view(np.int8), _NO_STATE)


def _count(model: Model, key: str, own: Observation | None, people: Any) -> Any:
    """Labels with counts know better than the walkers do."""
    counter = model.rooms[key].counter if own else None
    return counter.people(own.features, own.shares) if own and counter else people


def _clusters(own: Observation | None, placed: Flags) -> tuple[Times, Values]:
    if own is None:
        return np.full(len(placed), -1), np.full(len(placed), np.nan)
    return np.where(placed, own.shares.argmax(axis=0), -1), np.maximum.reduce(own.shares) + _BLANK.take(placed)
