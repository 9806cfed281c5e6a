"""What a space holds and answers, in a form that does not depend on the release."""

import csv
import hashlib
import io
from pathlib import Path

from occupancy.readings import HOUR, MINUTE, iso_time
from tests.support.rooms import END

RELEASES = Path(__file__).parent
ROOM, VECTORS = "Büro & Bad", "vectors"
HOME, ROOMS = "Wohnung", ("kitchen", "bedroom")

_QUESTIONS = {
    ROOM: [{"at": iso_time(END - hours * HOUR + 3 * MINUTE)} for hours in range(0, 90, 3)]
    + [{"at": iso_time(END + 48 * HOUR), "co2": 950, "desk_power": 60, "motion": "on"}],
    VECTORS: [{"a": 3, "b": 0.5}, {"a": 0.5, "b": 3}, {"a": 1, "b": 1}],
} | {name: [{"at": iso_time(END - hours * HOUR + 3 * MINUTE)} for hours in range(0, 48, 2)] for name in (HOME, *ROOMS)}


def contents(api, name):
    path = f"/spaces/{name}"
    space, versions = api.get(path).json(), [model["version"] for model in api.get(f"{path}/models").json()["models"]]
    answers = [api.predict(name, version=number, **question) for number in versions for question in _QUESTIONS[name]]
    return {
        "settings": {key: space[key] for key in ("timezone", "readings", "active_version", "pinned")},
        "steering": {key: space[key] for key in ("parent", "min_hold_seconds", "max_hold_seconds", "preference")},
        "roles": [sensor["role"] for sensor in space["sensors"]],
        "sensors": [[sensor["name"], sensor["unit"]] for sensor in space["sensors"]],
        "readings": _digest(api.get(f"{path}/readings.csv")),
        "labels": _digest(api.get(f"{path}/labels.csv")),
        "exclusions": [[each["start"], each["end"]] for each in api.get(f"{path}/exclusions").json()["exclusions"]],
        "versions": versions,
        "answers": [[answer[key] for key in ("occupied", "level", "cluster")] for answer in answers],
        "figures": [answer[key] for answer in answers for key in ("probability", "cluster_probability", "count")],
    }


def _digest(download):
    rows = list(csv.reader(io.StringIO(download.text)))
    return f"{len(rows)} rows, {hashlib.sha256(repr(rows).encode()).hexdigest()}"
