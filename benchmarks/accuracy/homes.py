"""Whole homes with room-by-room truth, recorded or simulated, and their scores."""

import csv
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.accuracy.scoring import Scores, balanced_accuracy
from occupancy.model import TOP, HomeReadings, Model, Tracker, TrainingData, TrainingOptions, predict, train
from occupancy.model.hyperparameters import Hyperparameters
from occupancy.readings import DAY, MINUTE, Series, Times, Values
from occupancy.sensors.steps import held
from occupancy.simulation import HOMES, simulate

_SCORED_ROOMS = ("living_room", "bedroom", "kitchen", "bathroom")
_FORECAST_EVERY = 97  # minutes; a prime, so that every time of day gets its turn


@dataclass(frozen=True, eq=False)
class Home:
    """Readings before `times` are for training. rooms, anyone, asleep: the truth at those minutes, or NaN."""

    name: str
    timezone: str
    parents: dict[str, str | None]
    readings: HomeReadings
    times: Times
    rooms: dict[str, Values]
    anyone: Values
    asleep: Values

    def fit(self, settings: Hyperparameters | None = None) -> Model:
        spaces = {
            key: TrainingData(
                {
                    name: series.take(series.times < self.times[0])
                    for name, series in self.readings.get(key, {}).items()
                },
                name=key.replace("_", " "),
                parent=parent,
            )
            for key, parent in self.parents.items()
        }
        return train(spaces, TrainingOptions(self.timezone), settings=settings)


def load_homes(folder: Path) -> list[Home]:
    return [_load(folder / name, about) for name, about in json.loads((folder / "homes.json").read_text()).items()]


def simulated(name: str, days: int = 21, seed: int = 0, home=None) -> Home:
    """Two thirds of the days train."""
    run = simulate(home or HOMES[name], days=days, seed=seed)
    times = np.arange(run.end - days // 3 * DAY, run.end, MINUTE)
    rooms = {
        room: np.sign(run.people_at(room, times))
        for room in run.rooms
        if "hall" not in room.lower() and "landing" not in room.lower()
    }
    parents = {TOP: None} | {key: parent for key, parent in run.parents.items() if key != TOP}
    return Home(
        name, run.timezone, parents, run.readings, times, rooms, held(run.anyone_home, times), held(run.asleep, times)
    )


def score_home(home: Home, model: Model, *, forecasts: bool = False) -> Scores:
    said = predict(model, home.readings, home.times, [TOP, *home.rooms])
    scores = score_rooms(home, {room: said[room].occupied for room in home.rooms})
    for name, truth, states in (("home", home.anyone, said[TOP].occupied), ("asleep", home.asleep, said[TOP].asleep)):
        scores[name] = balanced_accuracy(truth[truth >= 0], states[truth >= 0])
    return scores | (_score_forecasts(home, model) if forecasts else {})


def score_rooms(home: Home, said: dict[str, np.ndarray]) -> Scores:
    f1, wrong, false_offs = [], 0.0, 0.0
    for room, truth in home.rooms.items():
        known, on = truth >= 0, said[room] == 1
        hits, errors, days = (on & (truth == 1)).sum(), (said[room] != truth)[known].sum(), known.sum() / 1440
        f1.append(2 * hits / max(2 * hits + errors, 1))
        wrong += errors / days
        false_offs += ((truth[:-1] == 1) & (truth[1:] == 1) & on[:-1] & ~on[1:]).sum() / days
    return {"f1": fmean(f1), "wrong_minutes": wrong, "false_offs": false_offs}


def _score_forecasts(home: Home, model: Model) -> Scores:
    tracker, truths = Tracker(model, home.readings), home.rooms | {TOP: home.anyone}
    minutes = np.arange(0, len(home.times) - 240, _FORECAST_EVERY)
    said = np.array(
        [[tracker.forecast(key, int(at), 4, 60).probability for key in truths] for at in home.times[minutes]]
    )
    scores = {}
    for hours in (1, 4):
        truth = np.array([own[minutes + 60 * hours] for own in truths.values()]).T
        errors = np.where(truth >= 0, np.nan_to_num((said[:, :, hours - 1] - truth) ** 2, nan=1), np.nan)
        scores[f"brier_{hours}h"] = float(np.nanmean(errors, axis=0).mean())
    return scores


def _load(folder: Path, about: dict) -> Home:
    rows: dict[str, list[tuple[int, float]]] = {}
    for row in _rows(folder / "readings.csv"):
        rows.setdefault(row["entity_id"], []).append((_time(row["last_changed"]), float(row["state"] == "on")))
    readings = {
        room: {name: Series.of(*zip(*rows[name], strict=True)) for name in names}
        for room, names in about["rooms"].items()
    }
    table = _rows(folder / "truth.csv")
    changes = [_time(row.pop("from")) for row in table]
    times = np.arange(_time(about["test_from"]), changes[-1], MINUTE)
    truth = {name: held(Series.of(changes, [float(row[name] or "nan") for row in table]), times) for name in table[0]}
    parents = {TOP: None} | dict.fromkeys(readings, TOP)
    rooms = {room: truth[room] for room in _SCORED_ROOMS}
    return Home(folder.name, about["timezone"], parents, readings, times, rooms, truth["home"], truth["asleep"])


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def _time(text: str) -> int:
    return round(datetime.fromisoformat(text).timestamp() * 1000)
