"""A pandas or Polars frame, or an Arrow table, read as the same table in a file would be."""

from collections.abc import Iterator
from dataclasses import replace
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
            columns = [column_of(cells, holds_words(name), True) for name, cells in zip(header, arrays, strict=True)]
            yield Table("frame", list(header), columns, start, zone=zone)

    try:
        table = pa.table(frame)
        step, zones = max(PIECE_CELLS // (table.num_columns + 1), 1), [getattr(x.type, "tz", "") for x in table.schema]
        zone = next((zone_in(f"UTC{name}") if name[0] in "+-" else zone_in(name) for name in zones if name), None)
        header = [
            ("time" if pa.types.is_timestamp(field.type) else "") if field.name == "__index_level_0__" else field.name
            for field in table.schema
        ]
        return usable(read_table(pieces, replace(options, budget=Budget(limited=False))), options)
    except pa.ArrowException as error:
        raise InvalidInputError(f"The table cannot be read: {error}. Give each column one plain type.") from error
