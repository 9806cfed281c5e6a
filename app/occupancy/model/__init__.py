"""From features to occupancy, for a whole home. For now each room has an estimator, and a parent is any room."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from occupancy import estimator
from occupancy.errors import NotEnoughDataError
from occupancy.estimator import LOOKBACK, Flag
from occupancy.estimator.clock import week_slots
from occupancy.model.controls import Controls
from occupancy.readings import MINUTE, Labels, Readings, Times, Values, Vectors
from occupancy.sensors.kinds import Kind

__all__ = [
    "LOOKBACK",
    "TOP",
    "Flag",
    "Forecast",
    "HomeReadings",
    "Model",
    "Predictions",
    "Tracker",
    "TrainingData",
    "TrainingOptions",
    "hindsight",
    "novelty",
    "predict",
    "predict_vectors",
    "prior_model",
    "questions",
    "train",
]

TOP = ""
HomeReadings = dict[str, Readings]
Row = dict[str, Any]

_LEARNING = Flag("learning", "This space has little history so far.")
_NO_ANSWER: Row = dict.fromkeys(("occupied", "probability", "level", "count", "cluster", "cluster_probability")) | {
    "missing": [],
    "reason": "This space has no model yet. Send its history to POST /fit, or keep sending readings: it needs 6 hours.",
    "flags": [],
}


@dataclass(frozen=True, slots=True)
class TrainingOptions:
    timezone: str = "UTC"
    features: str = "activity"
    max_components: int = 16
    seed: int = 0


@dataclass(frozen=True, slots=True)
class TrainingData:
    readings: Readings
    vectors: Vectors | None = None
    labels: Labels = field(default_factory=Labels.of)
    vector_labels: Values | None = None
    excluded: Sequence[tuple[int, int]] = ()
    start: int | None = None
    kinds: dict[str, Kind] = field(default_factory=dict)
    name: str = ""
    parent: str | None = None


@dataclass(frozen=True, slots=True)
class Forecast:
    times: Times
    probability: Values
    next_occupied: int | None
    next_empty: int | None


@dataclass(frozen=True, eq=False)
class Model:
    rooms: dict[str, estimator.Model]
    parents: dict[str, str | None]

    @property
    def keys(self) -> list[str]:
        return list(self.parents)

    @property
    def window(self) -> tuple[int, int] | None:
        windows = [room.window for room in self.rooms.values() if room.window]
        return (min(w[0] for w in windows), max(w[1] for w in windows)) if windows else None

    @property
    def raw(self) -> bool:
        return any(room.raw for room in self.rooms.values())

    def sensors(self, key: str) -> dict[str, Kind]:
        return self.rooms[key].sensors if key in self.rooms else {}

    def flags(self, key: str) -> tuple[Flag, ...]:
        return self.rooms[key].flags if key in self.rooms else () if self.within(key) else (_LEARNING,)

    def describe(self, key: str) -> dict[str, Any]:
        own = self.rooms[key].describe() if key in self.rooms else {"components": [], "diagnostics": {}}
        return own | {"neighbours": {}}

    def within(self, key: str) -> list[str]:
        below = [room for child, parent in self.parents.items() if parent == key for room in self.within(child)]
        return [key] * (key in self.rooms) + below

    def rekeyed(self, keys: Mapping[str, str]) -> "Model":
        return Model(
            {keys.get(key, key): room for key, room in self.rooms.items()},
            {keys.get(key, key): None if up is None else keys.get(up, up) for key, up in self.parents.items()},
        )

    def to_dict(self) -> dict[str, Any]:
        if self.keys == list(self.rooms) == [TOP]:
            return self.rooms[TOP].to_dict()
        return {"rooms": {key: room.to_dict() for key, room in self.rooms.items()}, "parents": self.parents}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Model":
        rooms = stored.get("rooms", {TOP: stored})
        return cls({k: estimator.Model.from_dict(v) for k, v in rooms.items()}, stored.get("parents", {TOP: None}))


@dataclass(frozen=True, slots=True)
class Predictions:
    """Of the likeliest among `parts` at each moment."""

    parts: list[estimator.Predictions]
    length: int
    missing: NDArray[np.bool_]

    @property
    def probability(self) -> Values:
        return np.asarray(np.fmax.reduce([np.full(self.length, np.nan), *(part.probability for part in self.parts)]))

    @property
    def occupied(self) -> NDArray[np.int8]:
        return np.where(np.isnan(self.probability), -1, self.probability > 0.5).astype(np.int8)

    settled = occupied

    @property
    def asleep(self) -> NDArray[np.int8]:
        return np.full(self.length, -1, np.int8)

    @property
    def count(self) -> Values:
        return np.asarray(np.fmax.reduce([np.full(self.length, np.nan), *(part.count for part in self.parts)]))

    def take(self, rows: NDArray[np.intp]) -> "Predictions":
        return Predictions([part.take(rows) for part in self.parts], len(rows), self.missing[rows])

    def distinct(self) -> tuple[list[Row], list[int]]:
        if len(self.parts) != 1:
            return self.rows(), list(range(self.length))
        rows, which = self.parts[0].distinct()
        return [_likeliest([row]) for row in rows], which

    def rows(self) -> list[Row]:
        parts = [part.rows() for part in self.parts]
        return [_likeliest([rows[index] for rows in parts]) for index in range(self.length)]


def _likeliest(rows: list[Row]) -> Row:
    row = max(rows, key=lambda row: -1 if row["probability"] is None else row["probability"], default=_NO_ANSWER)
    summary = {"summary": next((push["text"] for push in row["explanation"]), "")} if "explanation" in row else {}
    return row | {"asleep": None, "settled": row["occupied"]} | summary


def train(
    spaces: dict[str, TrainingData], options: TrainingOptions, progress: Callable[[float], None] | None = None
) -> Model:
    rooms = {}
    for key, d in spaces.items():
        data = estimator.TrainingData(d.readings, d.vectors, d.labels, d.vector_labels, d.excluded, d.start)
        own = estimator.TrainingOptions(options.timezone, options.features, options.max_components, options.seed)
        try:
            rooms[key] = estimator.train(data, replace(own, kinds=d.kinds), progress)
        except NotEnoughDataError:
            if len(spaces) == 1:
                raise
    if not rooms:
        raise NotEnoughDataError("No space has enough readings.")
    return Model(rooms, {key: data.parent for key, data in spaces.items()})


def prior_model(spaces: dict[str, TrainingData], options: TrainingOptions) -> Model:
    return Model({}, {key: data.parent for key, data in spaces.items()})


def predict(
    model: Model,
    readings: HomeReadings,
    times: ArrayLike,
    keys: Iterable[str],
    explain: bool = False,
    controls: Mapping[str, Controls] | None = None,
) -> dict[str, Predictions]:
    keys, length = list(keys), len(np.asarray(times))
    said = {
        room: estimator.predict(model.rooms[room], readings.get(room, {}), times, explain)
        for room in {room for key in keys for room in model.within(key)}
    }
    nothing = np.zeros((length, 0), bool)
    return {
        key: Predictions([said[r] for r in model.within(key)], length, said[key].missing if key in said else nothing)
        for key in keys
    }


def predict_vectors(model: Model, vectors: Vectors, explain: bool = False, key: str = TOP) -> Predictions:
    if key not in model.rooms:
        return Predictions([], len(vectors), np.zeros((len(vectors), 0), bool))
    said = estimator.predict_vectors(model.rooms[key], vectors, explain)
    return Predictions([said], len(vectors), said.missing)


def hindsight(model: Model, readings: HomeReadings, times: ArrayLike, keys: Iterable[str]) -> dict[str, Values]:
    return {key: said.probability for key, said in predict(model, readings, times, keys).items()}


def questions(model: Model, readings: HomeReadings, key: str, labels: Labels, limit: int) -> list[int]:
    return estimator.questions(model.rooms[key], readings.get(key, {}), labels, limit) if key in model.rooms else []


def novelty(model: Model, readings: HomeReadings, key: str, start: int, end: int) -> float:
    return estimator.novelty(model.rooms[key], readings.get(key, {}), start, end) if key in model.rooms else 0.0


class Tracker:
    def __init__(self, model: Model, history: HomeReadings, controls: Mapping[str, Controls] | None = None) -> None:
        self._model = model
        self._rooms = {key: estimator.Tracker(room, history.get(key, {})) for key, room in model.rooms.items()}

    def add(self, key: str, readings: Readings) -> None:
        if key in self._rooms:
            self._rooms[key].add(readings)

    def predict(self, key: str, at: int, overlay: dict[str, float] | None = None, explain: bool = False) -> Row:
        rooms = self._model.within(key)
        return _likeliest([self._rooms[room].predict(at, overlay if room == key else None, explain) for room in rooms])

    def forecast(self, key: str, at: int, hours: float, step_minutes: int) -> Forecast:
        times = at + np.arange(1, int(hours * 60 // step_minutes) + 1) * step_minutes * MINUTE
        rooms = [self._model.rooms[room] for room in self._model.within(key)]
        usual = [1 / (1 + np.exp(-room.clock[week_slots(times, room.senses.timezone)])) for room in rooms]
        return Forecast(times, np.fmax.reduce([np.full(len(times), np.nan), *usual]), None, None)
