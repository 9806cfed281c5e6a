"""Series that lie in a file, so that an upload can be larger than the memory. The system loads what is looked at."""

import mmap
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np

from occupancy.readings.series import Readings, Series


def put_aside(series: Series, file: IO[bytes]) -> tuple[Series, int, int]:
    """Write it at the file's end. Returns it without its readings, where they are, and how many."""
    position = file.seek(0, 2)
    file.writelines((series.times.data, series.values.data))
    return replace(series, times=np.empty(0, np.int64), values=np.empty(0)), position, len(series)


def paged(file: IO[bytes], aside: list[tuple[Series, int, int]]) -> Iterator[Series]:
    """Each whole again, and read-only. They outlast the file's closing."""
    file.flush()
    pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    for series, position, count in aside:
        values = np.frombuffer(pages, np.float64, count, position + 8 * count)
        yield replace(series, times=np.frombuffer(pages, np.int64, count, position), values=values)


def one_by_one(readings: Readings) -> Iterator[tuple[str, Series]]:
    """Its items. After each, whatever was loaded from a file is given back to the system."""
    for name, series in readings.items():
        yield name, series
        view = getattr(series.values.base, "base", series.values.base)
        if isinstance(pages := getattr(view, "obj", None), mmap.mmap) and hasattr(pages, "madvise"):
            pages.madvise(mmap.MADV_DONTNEED)
