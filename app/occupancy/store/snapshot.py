"""A private copy of some readings, still packed, for work that goes at a client's pace.

A transaction held open that long would take a connection, and keep the database from reusing its log.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from sqlalchemy import Connection, StaticPool, bindparam, create_engine, insert, select

from occupancy.store.chunks import COVERING
from occupancy.store.database import row_batches
from occupancy.store.sensors import Sensor
from occupancy.store.tables import chunks, journal

_PARTS = {
    chunks: select(chunks).where(COVERING),
    journal: select(journal).where(
        journal.c.sensor_id == bindparam("sensor"), journal.c.space_id == bindparam("space")
    ),
}


@contextmanager
def empty_snapshot() -> Iterator[Connection]:
    """SQLite keeps a nameless database in memory until it outgrows the cache, then in a file that no crash leaves."""
    with closing(sqlite3.connect("", check_same_thread=False)) as private:
        private.execute("PRAGMA cache_size = -128")  # KiB, since many clients may be slow at once
        private.execute("PRAGMA journal_mode = OFF")
        engine = create_engine("sqlite://", creator=lambda: private, poolclass=StaticPool, hide_parameters=True)
        with engine.connect() as snapshot:
            for table in _PARTS:
                table.create(snapshot)
            yield snapshot


def copy_readings(source: Connection, snapshot: Connection, sensors: Iterable[Sensor], start: int, end: int) -> None:
    """Afterwards, `load_readings` gives the same for this period on both."""
    for sensor in sensors:
        wanted = {"space": sensor.space_id, "sensor": sensor.id, "start": start, "end": end}
        for table, query in _PARTS.items():
            for rows in row_batches(source, query.params(wanted)):
                snapshot.execute(insert(table), rows)
