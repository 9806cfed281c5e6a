"""Tables and times as Python programs hold them, in and out."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from occupancy.errors import InvalidInputError
from occupancy.formats import NO_TIME, Budget, ReadOptions, Skip, Upload, read_time, read_upload
from occupancy.formats.frames import frame_csv, read_frame
from occupancy.model import Predictions
from occupancy.readings import Times


class Frame(Protocol):
    """A pandas or Polars frame, an Arrow table, or anything else that Arrow can read."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Table: TypeAlias = str | PathLike[str] | bytes | Frame | dict[str, Any]
Moment: TypeAlias = datetime | np.datetime64 | str

_WORDS = pa.list_(pa.string())
_ANSWER = {
    "occupied": pa.bool_(),
    "settled": pa.bool_(),
    "asleep": pa.bool_(),
    "probability": pa.float64(),
    "level": pa.string(),
    "count": pa.float64(),
    "cluster": pa.int64(),
    "cluster_probability": pa.float64(),
    "missing": _WORDS,
    "reason": pa.string(),
    "flags": _WORDS,
}
_PUSH = pa.struct({"sensor": pa.string(), "push": pa.float64(), "text": pa.string()})
_EXPLAINED = {"summary": pa.string(), "explanation": pa.list_(_PUSH)}


def read(table: Table, options: ReadOptions) -> Upload:
    """With no limit on size. Whatever is skipped gets a warning."""
    options = replace(options, budget=Budget(limited=False))
    try:
        if isinstance(table, str | PathLike | bytes):
            with _opened(table) as file:
                upload = read_upload(file, options)
        else:
            upload = read_frame(_checked(table), options)
    except InvalidInputError as error:
        if error.option and error.choices:
            error.add_note(f"Pass {' or '.join(f'{error.option}={choice!r}' for choice in error.choices)}.")
        raise
    for skip in upload.skipped:
        warn_of(skip)
    return upload


def warn_of(skip: Skip) -> None:
    warnings.warn(f"Skipped {skip.count:,}: {skip.reason} ({skip.example}).", stacklevel=4)


@contextmanager
def as_body(table: Table) -> Iterator[tuple[IO[bytes], dict[str, str]]]:
    """For a request, with the options that the service needs to read it as we would."""
    if not isinstance(table, str | PathLike | bytes):
        yield BytesIO(frame_csv(_checked(table))), {"decimal": "point"}
        return
    with _opened(table) as file:
        if not file.read(4096).strip():  # the service would take it as a request to retrain
            raise InvalidInputError("This file is empty.")
        file.seek(0)
        yield file, {}


def read_moment(moment: Moment, timezone: str) -> int:
    """One without a zone is in `timezone`."""
    return read_time(moment.isoformat() if isinstance(moment, datetime) else str(moment), timezone)


def read_moments(moments: Moment | Iterable[Moment], timezone: str) -> Times:
    """Many are read as a table's column is, so that their order settles the hour that the clocks repeat."""
    if isinstance(moments, datetime | np.datetime64 | str):
        return np.array([read_moment(moments, timezone)])
    column = moments if hasattr(moments, "__len__") else list(moments)
    if not len(column):  # type: ignore[arg-type]
        return np.empty(0, np.int64)
    return read({"time": column}, ReadOptions(timezone=timezone, times_suffice=True)).row_times


def answers_table(space: str, times: Times, answers: Predictions, rows: Any, timezone: str, explain: bool) -> pa.Table:
    """rows: for each time, whether it is among the answers. The others are null."""
    distinct, which = answers.distinct() if rows.any() else ([], [])
    places = np.zeros(len(times), np.int64)
    places[rows] = which
    schema = pa.schema(_ANSWER | _EXPLAINED if explain else _ANSWER)
    table = pa.Table.from_pylist(distinct, schema).take(pa.array(places, mask=~rows))
    at = pa.array(times, pa.timestamp("ms", timezone), mask=times == NO_TIME)
    return table.add_column(0, "at", at).add_column(1, "space", pa.repeat(space, len(times)))


def _opened(table: str | PathLike[str] | bytes) -> IO[bytes]:
    return BytesIO(table) if isinstance(table, bytes) else Path(table).open("rb")


def _checked(frame: object) -> object:
    is_series = getattr(frame, "ndim", 2) == 1 or (hasattr(frame, "dtype") and not hasattr(frame, "columns"))
    if is_series or not (isinstance(frame, dict) or hasattr(frame, "__arrow_c_stream__") or hasattr(frame, "columns")):
        raise TypeError(
            "The table must be a path, a pandas or Polars DataFrame, an Arrow table or a dict of columns, "
            f"not {type(frame).__name__}."
        )
    return frame
