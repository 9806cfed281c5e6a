"""Rows without times, stored from a stream. A space keeps them as one value, which may not fit in memory."""

from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import Any

from sqlalchemy import Connection, func, insert, text

from occupancy.errors import TooLargeError
from occupancy.readings import Values
from occupancy.store.packing import pack_row_blocks, pieces_of
from occupancy.store.tables import vectors

_MAX_VALUE_BYTES = 990_000_000  # SQLite's longest row is 10⁹ bytes, and PostgreSQL's a little longer


def store_vectors(
    connection: Connection, space_id: int, blocks: Iterable[Values], *, rows: int, **columns: object
) -> None:
    """columns: `names` and `units`."""
    with TemporaryFile() as packed:
        pack_row_blocks(blocks, rows, packed)
        if (size := packed.tell()) > _MAX_VALUE_BYTES:
            raise TooLargeError("The file has more rows without times than a database can hold.")
        row = insert(vectors).values(space_id=space_id, rows=rows, **columns)
        if connection.dialect.name == "sqlite":
            row_id = connection.execute(row.values(data=func.zeroblob(size))).lastrowid
            driver: Any = connection.connection.driver_connection
            with driver.blobopen(vectors.name, vectors.c.data.name, row_id) as value:
                for piece in pieces_of(packed):
                    value.write(piece)
        else:
            connection.execute(text("CREATE TEMPORARY TABLE pieces (place serial, data bytea)"))
            for piece in pieces_of(packed):
                connection.execute(text("INSERT INTO pieces (data) VALUES (:data)"), {"data": piece})
            connection.execute(row.values(data=text("(SELECT string_agg(data, '' ORDER BY place) FROM pieces)")))
            connection.execute(text("DROP TABLE pieces"))
