"""One history, {sensor: {time: value}}, written in each format."""

import gzip
import json
from datetime import UTC, datetime

from occupancy.readings import iso_time
from tests.formats.reading import workbook


def wide(data):
    return [
        ["time", *data],
        *([at, *(data[name].get(at, "") for name in data)] for at in sorted(set().union(*data.values()))),
    ]


def long(data):
    return [(name, at, value) for name, series in data.items() for at, value in series.items()]


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def naive(at):
    return datetime.fromtimestamp(at / 1000, UTC).replace(tzinfo=None)


WRITERS = {
    "wide csv": lambda data: lines(wide(data)),
    "gzipped tsv": lambda data: gzip.compress(lines(wide(data), "\t").encode()),
    "decimal commas": lambda data: lines(
        [("Zeit", "Sensor", "Wert")]
        + [(naive(at).strftime("%d.%m.%Y %H:%M:%S,%f"), name, str(x).replace(".", ",")) for name, at, x in long(data)],
        ";",
    ),
    "xlsx": lambda data: workbook(a=[wide(data)[0], *([naive(at), *row] for at, *row in wide(data)[1:])]),
    "json": lambda data: json.dumps({"readings": [{"at": iso_time(at), name: x} for name, at, x in long(data)]}),
    "json lines": lambda data: "\n".join(
        json.dumps({"ts": at / 1000, "sensor": name, "value": x}) for name, at, x in long(data)
    ),
    "home assistant csv": lambda data: lines(
        [("entity_id", "state", "last_changed")] + [(name, x, iso_time(at)) for name, at, x in long(data)]
    ),
    "home assistant api": lambda data: json.dumps(
        [
            [{"entity_id": name, "state": str(x), "last_changed": iso_time(at)} for at, x in series.items()]
            for name, series in data.items()
        ]
    ),
    "get_history": lambda data: json.dumps(
        {
            "history": {
                name: [{"start": iso_time(at), "state": str(x)} for at, x in series.items()]
                for name, series in data.items()
            }
        }
    ),
    "openhab": lambda data: json.dumps(
        [
            {"name": name, "data": [{"time": at, "state": str(x)} for at, x in series.items()]}
            for name, series in data.items()
        ]
    ),
    "influxdb": lambda data: lines(
        [("", "result", "table", "_time", "_value", "_field")]
        + [("", "", 0, iso_time(at), x, name) for name, at, x in long(data)]
    ),
}
