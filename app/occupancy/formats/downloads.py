"""CSV that is safe to open in a spreadsheet, and that `read_upload` reads back without loss."""

import csv
import io
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, starmap
from typing import TypeAlias

import numpy as np

from occupancy.formats.answers import LABEL_COLUMNS, PREDICTION_COLUMNS
from occupancy.formats.headings import escape, literal_heading
from occupancy.readings import Labels, Readings, Times, Values, Vectors, iso_times

# Times, the different answers among them, and which of those each time has.
Answers: TypeAlias = tuple[Times, Sequence[Mapping[str, object]], Sequence[int]]

_BATCH = 1000
_BYTE_ORDER_MARK = "\ufeff".encode()  # without it, Excel garbles °C and accents


def readings_csv(readings: Readings) -> Iterator[bytes]:
    """One row a reading. The device class stands only on a sensor's first row, which keeps long histories small."""
    yield _BYTE_ORDER_MARK + _lines([("timestamp", "sensor", "value", "unit", "device_class")])
    for name, series in readings.items():
        sensor, device_class = _field(literal_heading(name)), _field(_word(series.device_class or ""))
        units = [_field(_word(unit)) for _, unit in series.units] or [""]
        changes = [start for start, _ in series.units[1:]]
        for start in range(0, len(series), _BATCH):
            part = series.take(slice(start, start + _BATCH))
            spans = np.searchsorted(changes, part.times, side="right").tolist()
            cells = zip(iso_times(part.times), _numbers(part.values, "unavailable"), spans, strict=True)
            lines = [f"{at},{sensor},{value},{units[span]}," for at, value, span in cells]
            if start == 0:
                lines[0] += device_class
            yield ("\r\n".join(lines) + "\r\n").encode()


def labels_csv(labels: Labels) -> Generator[bytes, None, None]:
    occupied = ["true" if value else "false" for value in labels.occupied.tolist()]
    rows = zip(iso_times(labels.starts), iso_times(labels.ends), occupied, _numbers(labels.counts, ""), strict=True)
    return _file(LABEL_COLUMNS, rows)


def vectors_csv(vectors: Vectors) -> Iterator[bytes]:
    header = [literal_heading(name, vectors.units.get(name)) for name in vectors.names]
    return _file(header, (_numbers(row, "NaN") for row in vectors.rows))


def predictions_csv(pieces: Iterable[Answers]) -> Iterator[bytes]:
    """A room has few different answers, and each is written once."""
    yield _BYTE_ORDER_MARK + _lines([PREDICTION_COLUMNS])
    yield from chain.from_iterable(starmap(_answered, pieces))


def _answered(times: Times, answers: Sequence[Mapping[str, object]], which: Sequence[int]) -> Iterator[bytes]:
    rests = [_lines([[_predicted(row.get(key)) for key in PREDICTION_COLUMNS[1:]]]).decode() for row in answers]

    def lines(start: int) -> bytes:
        rows = zip(iso_times(times[start : start + _BATCH]), which[start : start + _BATCH], strict=True)
        return "".join([f"{at},{rests[index]}" for at, index in rows]).encode()

    return map(lines, range(0, len(times), _BATCH))


def _predicted(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple):
        return escape(" ".join(map(str, value)))
    return escape(value) if isinstance(value, str) else str(value)


def _word(text: str) -> str:
    return "'" + text if text.lower() in ("null", "none", "nan") else escape(text)


def _numbers(values: Values, missing: str) -> list[str]:
    return [missing if text == "nan" else text.removesuffix(".0") for text in map(repr, values.tolist())]


def _file(header: Sequence[str], rows: Iterator[Sequence[str]]) -> Generator[bytes, None, None]:
    yield _BYTE_ORDER_MARK + _lines([header], csv.QUOTE_ALL if set(";|") & set("".join(header)) else csv.QUOTE_MINIMAL)
    while batch := list(islice(rows, _BATCH)):
        yield _lines(batch)


def _field(text: str) -> str:
    return _lines([[text]]).decode().removesuffix("\r\n") if text else ""


def _lines(rows: Iterable[Sequence[str]], quoting: int = csv.QUOTE_MINIMAL) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerows(rows)  # type: ignore[arg-type]
    return text.getvalue().encode()
