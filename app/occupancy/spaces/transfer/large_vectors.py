"""Rows without times, stored from a stream. A space keeps them as one value, which may not fit in memory."""

import zlib
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from sqlalchemy import Connection, func, insert, text

from occupancy.errors import TooLargeError
from occupancy.readings import Values
from occupancy.spaces.transfer.archive import VectorsRecord
from occupancy.store.tables import vectors

_PIECE_BYTES = 4 * 2**20
_MAX_VALUE_BYTES = 990_000_000  # SQLite's longest row is 10⁹ bytes, and PostgreSQL's a little longer


def store_vectors(connection: Connection, space_id: int, record: VectorsRecord, blocks: Iterable[Values]) -> None:
    with TemporaryFile() as packed:
        _pack(blocks, record.rows, packed)
        if (size := packed.tell()) > _MAX_VALUE_BYTES:
            raise TooLargeError("The file has more rows without times than a database can hold.")
        row = insert(vectors).values(space_id=space_id, **record.model_dump())
        if connection.dialect.name == "sqlite":
            row_id = connection.execute(row.values(data=func.zeroblob(size))).lastrowid
            driver: Any = connection.connection.driver_connection
            with driver.blobopen(vectors.name, vectors.c.data.name, row_id) as value:
                for piece in _pieces(packed):
                    value.write(piece)
        else:
            connection.execute(text("CREATE TEMPORARY TABLE pieces (place serial, data bytea)"))
            for piece in _pieces(packed):
                connection.execute(text("INSERT INTO pieces (data) VALUES (:data)"), {"data": piece})
            connection.execute(row.values(data=text("(SELECT string_agg(data, '' ORDER BY place) FROM pieces)")))
            connection.execute(text("DROP TABLE pieces"))


def _pack(blocks: Iterable[Values], rows: int, packed: IO[bytes]) -> None:
    """As `pack_rows` does, but the bytes are put in their order on disk."""
    with TemporaryFile() as planes:
        done = 0
        for block in blocks:
            for index, plane in enumerate(block.view(np.uint8).T):
                planes.seek(index * rows + done)
                planes.write(plane.tobytes())
            done += len(block)
        compressor = zlib.compressobj(1)
        packed.write(b"\x01")
        packed.writelines(map(compressor.compress, _pieces(planes)))
        packed.write(compressor.flush())


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(_PIECE_BYTES), b"")
