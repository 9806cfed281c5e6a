"""Rows without times. A space keeps them as one sorted table, so that the order of uploads does not matter."""

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from occupancy.readings import Values, Vectors
from occupancy.store.packing import pack_rows, unpack_rows
from occupancy.store.tables import vectors


def load_vectors(connection: Connection, space_id: int) -> Vectors | None:
    row = connection.execute(select(vectors).where(vectors.c.space_id == space_id)).first()
    return None if row is None else Vectors(tuple(row.names), unpack_rows(row.data, len(row.names)), row.units)


def count_vectors(connection: Connection, space_id: int) -> int:
    return connection.scalar(select(vectors.c.rows).where(vectors.c.space_id == space_id)) or 0


def vector_counts(connection: Connection) -> dict[int, int]:
    """By space id."""
    return dict(connection.execute(select(vectors.c.space_id, vectors.c.rows)).all())


def add_vectors(connection: Connection, space_id: int, new: Vectors) -> int:
    """Returns how many rows were new. A row is kept as often as any one upload held it."""
    stored = load_vectors(connection, space_id) or Vectors((), np.empty((0, 0)))
    names = tuple(dict.fromkeys(stored.names + new.names))
    rows = _union(stored.select(names).rows, new.select(names).rows)
    save_vectors(connection, space_id, Vectors(names, rows, stored.units | new.units))
    return len(rows) - len(stored)


def save_vectors(connection: Connection, space_id: int, table: Vectors) -> None:
    connection.execute(delete(vectors).where(vectors.c.space_id == space_id))
    columns = {"names": table.names, "units": table.units, "rows": len(table), "data": pack_rows(table.rows)}
    connection.execute(insert(vectors), {"space_id": space_id, **columns})


def _union(stored: Values, new: Values) -> Values:
    both = np.concatenate([stored, new]) + 0.0  # one spelling for zero, and below for NaN: rows compare as bytes
    both[np.isnan(both)] = np.nan
    as_bytes = both.astype(">f8").view(f"V{8 * both.shape[1]}").ravel()
    _, first, which = np.unique(as_bytes, return_index=True, return_inverse=True)
    counts = [np.bincount(part, minlength=len(first)) for part in (which[: len(stored)], which[len(stored) :])]
    return both[np.repeat(first, np.maximum(*counts))]
