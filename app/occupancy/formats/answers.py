"""Tables of labels and of predictions, as the downloads write them."""

import numpy as np

from occupancy.formats.options import ReadOptions
from occupancy.formats.table import BLANK, Column, Mask, Table
from occupancy.formats.time_column import read_times
from occupancy.formats.upload import NO_TIME, quoted
from occupancy.formats.value_column import read_values
from occupancy.readings import Labels, Readings, Series, Times, sensor_name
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
    needed = {"start", "occupied"} if table.format in ("csv", "xlsx") else set(LABEL_COLUMNS[:3])
    # Beside a single time, another column may be a sensor. No sensor's readings have a start and an end.
    only_labels = "end" in position or position.keys() <= {*LABEL_COLUMNS, *_REMARKS}
    return len(position) == len(_positions(table)) and needed <= position.keys() and only_labels


def holds_predictions(table: Table) -> bool:
    return {"occupied", "probability", "cluster_probability"} <= _positions(table).keys()


def read_labels(table: Table, options: ReadOptions, filled: Mask) -> tuple[Labels, Times]:
    position = _label_positions(table)
    for name in sorted(position.keys() - {*LABEL_COLUMNS, ""}):
        table.report.note(f"The table was read as labels, without its column {quoted(table.header[position[name]])}.")
    position.setdefault("end", position["start"])
    starts = read_times(table, position["start"], options, filled)
    has_end = table.columns[position["end"]].codes != BLANK
    # A period may end in the future, as a holiday does.
    end_options = ReadOptions(timezone=options.timezone, date_order=options.date_order)
    ends = np.where(has_end, read_times(table, position["end"], end_options, has_end), starts)
    columns = read_values(table, [position[name] for name in LABEL_COLUMNS[2:] if name in position], options)
    occupied = columns[position["occupied"]]
    counts = np.full(len(table), np.nan)
    valid = (starts != NO_TIME) & (ends != NO_TIME)
    is_date = {name: _dates_alone(table.columns[position[name]]) for name in ("start", "end")}
    checks = [
        (_DATE_ALONE, ~is_date["end"], "end"),
        (_DATE_ALONE, has_end | ~is_date["start"], "start"),
        ("the label ends before it starts", ends >= starts, "end"),
        ("occupied is neither true nor false", occupied.readable & np.isin(occupied.values, (0, 1)), "occupied"),
    ]
    if "count" in position:
        column = columns[position["count"]]
        counts = np.where(column.readable, column.values, np.nan)
        agrees = np.isnan(counts) | ((counts >= 0) & ((counts > 0) == (occupied.values == 1)))
        sound = (column.readable | (column.codes == BLANK)) & agrees
        checks.append(("the count is not a number that agrees with occupied", sound, "count"))
    for reason, passed, name in checks:
        table.skip(reason, valid & ~passed, position[name])
        valid &= passed
    return Labels.of(starts, ends, occupied.values == 1, counts).take(valid), np.where(valid, starts, NO_TIME)


def read_predictions(table: Table, options: ReadOptions, times: Times) -> Readings:
    """The names get a prefix, so that they cannot overwrite a real sensor called `occupied` or `count`."""
    position = _positions(table)
    indices = {name: position[name] for name in PREDICTED_NUMBERS if name in position}
    columns = read_values(table, list(indices.values()), options)
    values = {name: np.where(columns[at].readable, columns[at].values, np.nan) for name, at in indices.items()}
    if "level" in position:
        levels = table.columns[position["level"]]
        values["level"] = np.array([_LEVELS.get(text.lower(), np.nan) for text in levels.texts])[levels.codes]
    timed = times != NO_TIME
    return {
        f"prediction.{name}": Series.of(times[timed], column[timed], device_class="prediction")
        for name, column in values.items()
        if timed.any() and (name == "occupied" or not np.isnan(column).all())
    }


def _dates_alone(column: Column) -> Mask:
    is_date: Mask = np.array([bool(DATE_ALONE.fullmatch(text)) for text in column.texts])[column.codes]
    return is_date


def _label_positions(table: Table) -> dict[str, int]:
    return {_LABEL_HEADINGS.get(name, name): index for name, index in _positions(table).items()}


def _positions(table: Table) -> dict[str, int]:
    return {sensor_name(heading[:40]): index for index, heading in enumerate(table.header)}
