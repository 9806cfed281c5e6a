"""Tables of labels and of predictions, as the downloads write them."""

import numpy as np

from occupancy.formats.table import Column, Mask, Table
from occupancy.formats.time_column import TimeReader
from occupancy.formats.time_layout import time_layout
from occupancy.formats.tracks import Tracks
from occupancy.formats.upload import NO_TIME, quoted
from occupancy.formats.value_column import ValueReader
from occupancy.readings import Labels, Readings, Times, sensor_name
from occupancy.readings.labels import DATE_ALONE

LABEL_COLUMNS = ("start", "end", "occupied", "count")
PREDICTED_NUMBERS = ("occupied", "probability", "count", "cluster", "cluster_probability", "model_version")
PREDICTION_COLUMNS = ("at", *PREDICTED_NUMBERS, "level", "missing", "flags", "reason")
# A sheet typed by hand may use the field of `POST /labels`, or plainer words. Read as a sensor, it would teach nothing.
_LABEL_HEADINGS = {"at": "start", "from": "start", "to": "end", "until": "end"}
_REMARKS = ("", "note", "notes", "comment", "comments", "remark", "remarks")
_DATE_ALONE = "a date alone could mean that day or only its first moment; add a time of day"
_LEVELS = {"empty": 0, "low": 1, "medium": 2, "high": 3}


def holds_labels(table: Table) -> bool:
    position = _label_positions(table)
    needed = {"start", "occupied"} if table.format in ("csv", "xlsx", "frame") else set(LABEL_COLUMNS[:3])
    # Beside a single time, another column may be a sensor. No sensor's readings have a start and an end.
    only_labels = "end" in position or position.keys() <= {*LABEL_COLUMNS, *_REMARKS}
    return len(position) == len(_positions(table)) and needed <= position.keys() and only_labels


def holds_predictions(table: Table) -> bool:
    return {"occupied", "probability", "cluster_probability"} <= _positions(table).keys()


def label_times(table: Table) -> list[int]:
    """The column of starts and that of ends, which may be the same."""
    position = _label_positions(table)
    return [position["start"], position.get("end", position["start"])]


def read_labels(table: Table, times: TimeReader, values: ValueReader, filled: Mask) -> tuple[Labels, Times]:
    position, (start, end) = _label_positions(table), label_times(table)
    for name in sorted(position.keys() - {*LABEL_COLUMNS, ""}):
        table.report.note(f"The table was read as labels, without its column {quoted(table.header[position[name]])}.")
    ends = starts = times.read(table, time_layout(table, (start,), others=False), filled)
    has_end = table.columns[end].filled
    if end != start:
        ends = np.where(
            has_end, times.read(table, time_layout(table, (end,), others=False), has_end, is_end=True), starts
        )
    occupied, counts = values.read(table, position["occupied"]), np.full(len(table), np.nan)
    is_flag = occupied.readable & np.isin(occupied.values, (0, 1))
    checks = [
        (_DATE_ALONE, ~_dates_alone(table.columns[end]), end),
        (_DATE_ALONE, has_end | ~_dates_alone(table.columns[start]), start),
        ("the label ends before it starts", times.in_order(starts, ends), end),
        ("occupied is neither true nor false", is_flag, position["occupied"]),
    ]
    if "count" in position:
        column = values.read(table, position["count"])
        counts = np.where(column.readable, column.values, np.nan)
        agrees = np.isnan(counts) | ((counts >= 0) & ((counts > 0) == (occupied.values == 1)))
        sound = (column.readable | ~table.columns[position["count"]].filled) & agrees
        checks.append(("the count is not a number that agrees with occupied", sound, position["count"]))
    valid = (starts != NO_TIME) & (ends != NO_TIME)
    for reason, passed, index in checks:
        table.skip(reason, valid & ~passed, index)
        valid &= passed
    return Labels.of(starts, ends, occupied.values == 1, counts).take(valid), np.where(valid, starts, NO_TIME)


def add_predictions(table: Table, values: ValueReader, times: Times, tracks: Tracks) -> None:
    """The names get a prefix, so that they cannot overwrite a real sensor called `occupied` or `count`."""
    position, timed = _positions(table), times != NO_TIME
    columns = {name: values.read(table, position[name]) for name in PREDICTED_NUMBERS if name in position}
    numbers = {name: np.where(column.readable, column.values, np.nan) for name, column in columns.items()}
    if "level" in position:
        levels = table.columns[position["level"]]
        numbers["level"] = np.array([_LEVELS.get(text.lower(), np.nan) for text in levels.texts])[levels.codes]
    for name, column in numbers.items() if timed.any() else ():
        tracks.add("", f"prediction.{name}", times[timed], column[timed], [(0, "")]).device_class = "prediction"


def without_empty_predictions(readings: Readings) -> Readings:
    return {
        name: series
        for name, series in readings.items()
        if series.device_class != "prediction" or name == "prediction.occupied" or not np.isnan(series.values).all()
    }


def _dates_alone(column: Column) -> Mask:
    is_date: Mask = np.array([bool(DATE_ALONE.fullmatch(text)) for text in column.texts])[column.codes]
    return is_date


def _label_positions(table: Table) -> dict[str, int]:
    return {_LABEL_HEADINGS.get(name, name): index for name, index in _positions(table).items()}


def _positions(table: Table) -> dict[str, int]:
    return {sensor_name(heading[:40]): index for index, heading in enumerate(table.header)}
