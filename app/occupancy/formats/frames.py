"""A pandas or Polars frame, or an Arrow table, read as the same table in a file would be."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]

from occupancy.errors import InvalidInputError
from occupancy.formats.arrow_columns import column_of
from occupancy.formats.headings import holds_words
from occupancy.formats.limits import Budget
from occupancy.formats.options import ReadOptions
from occupancy.formats.reader import usable
from occupancy.formats.table import PIECE_CELLS, Table
from occupancy.formats.table_reader import read_table
from occupancy.formats.upload import Upload
from occupancy.formats.zones import zone_in


def read_frame(frame: Any, options: ReadOptions) -> Upload:
    """It is already in its owner's memory, so no budget applies."""

    def pieces() -> Iterator[Table]:
        for start in range(0, len(table), step):
            arrays = [array.combine_chunks() for array in table.slice(start, step).columns]
            columns = [column_of(cells, holds_words(name), ".") for name, cells in zip(header, arrays, strict=True)]
            yield Table("frame", list(header), columns, start, zone=zone)

    with _arrow_failures():
        table, zone = _as_arrow(frame)
        step, header = max(PIECE_CELLS // (table.num_columns + 1), 1), table.column_names
        return usable(read_table(pieces, replace(options, budget=Budget(limited=False))), options)


def frame_csv(frame: Any) -> bytes:
    """The same table as a file. An offset does not name a zone, so the heading of a column of times does."""
    from pyarrow.csv import write_csv  # type: ignore[import-untyped]

    with _arrow_failures():
        table, zone = _as_arrow(frame)
        header = [f"{x.name} ({zone})" if zone and getattr(x.type, "tz", "") else x.name for x in table.schema]
        write_csv(table.rename_columns(header), text := BytesIO())
    return text.getvalue()


def _as_arrow(frame: Any) -> tuple[pa.Table, str | None]:
    """With a heading for an index of times, and the zone of its times."""
    table = pa.table(frame)
    zones = [getattr(field.type, "tz", "") for field in table.schema]
    zone = next((zone_in(f"UTC{name}") if name[0] in "+-" else zone_in(name) for name in zones if name), None)
    header = [
        ("time" if pa.types.is_timestamp(field.type) else "") if field.name == "__index_level_0__" else field.name
        for field in table.schema
    ]
    return table.rename_columns(header), zone


@contextmanager
def _arrow_failures() -> Iterator[None]:
    try:
        yield
    except pa.ArrowException as error:
        raise InvalidInputError(f"The table cannot be read: {error}. Give each column one plain type.") from error
