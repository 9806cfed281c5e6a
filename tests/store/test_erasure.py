"""What is deleted is in none of the database's files."""

import gzip
import sqlite3
import threading
from contextlib import closing

import pytest
from sqlalchemy import event, select

from occupancy.settings import Settings
from occupancy.store.database import Database
from occupancy.store.links import Hub, Link, delete_link, save_link
from occupancy.store.locks import named_lock
from occupancy.store.migrate import migrate
from occupancy.store.tables import chunks
from tests.releases.stored import RELEASES
from tests.support.rooms import as_csv, room


def on_disk(folder):
    # Not the shared memory, which holds no data. Closing it would drop this process's locks.
    return b"".join(path.read_bytes() for path in folder.glob("occupancy.db*") if not path.name.endswith("-shm"))


def samples_of_readings(connection):
    """From the middle and the end of each chunk. A large one ends on pages of its own."""
    packed = [data for data in connection.scalars(select(chunks.c.data)) if len(data) > 100]
    return [sample for data in packed for sample in (data[len(data) // 2 :][:24], data[-24:])]


def traces(samples, folder):
    files = on_disk(folder)
    return sum(sample in files for sample in samples)


@pytest.mark.parametrize("what", ["space", "sensors"])
def test_deleted_readings_leave_no_trace(api, tmp_path, what):
    readings = room(days=28).readings
    api.post("/readings?space=private study", content=as_csv(readings))
    with api.service.database.read() as connection:
        samples = samples_of_readings(connection)
    assert traces(samples, tmp_path) > len(samples) / 2
    for path in [""] if what == "space" else [f"/sensors/{name}" for name in readings]:
        assert api.delete(f"/spaces/private study{path}").is_success
    assert traces(samples, tmp_path) == 0
    assert (b"private study" in on_disk(tmp_path)) == (what == "sensors")


def test_a_long_reader_puts_the_erasure_off_and_holds_up_nobody(api, tmp_path):
    database = api.service.database
    api.post("/readings?space=private study", json={"co2": 500})
    with database.read() as connection:
        connection.execute(select(chunks)).all()
        assert api.delete("/spaces/private study").is_success
        assert b"private study" in on_disk(tmp_path)
    database.sqlite_files.tidy()
    assert b"private study" not in on_disk(tmp_path)


@pytest.mark.both_databases
def test_a_hub_token_goes_with_its_link(service, tmp_path, request):
    database = service.database

    def stored():
        if database.sqlite_path:
            return on_disk(tmp_path)
        with database.write() as connection:
            connection.exec_driver_sql("CHECKPOINT")
            path = connection.exec_driver_sql("SELECT pg_relation_filepath('links')").scalar()
        return (request.getfixturevalue("postgres").folder / "data" / path).read_bytes()

    with database.write() as connection:
        save_link(connection, Link(Hub.HOME_ASSISTANT, "http://127.0.0.1:1", "the-token-of-the-hub", {}))
    assert b"the-token-of-the-hub" in stored()
    with database.write() as connection:
        delete_link(connection, Hub.HOME_ASSISTANT)
    assert b"the-token-of-the-hub" not in stored()


def test_an_upgrade_clears_what_the_first_release_left(tmp_path):
    (tmp_path / "occupancy.db").write_bytes(gzip.decompress((RELEASES / "0.1.0/occupancy.db.gz").read_bytes()))
    with closing(sqlite3.connect(tmp_path / "occupancy.db")) as old:
        old.execute("PRAGMA secure_delete=FAST")
        with old:
            old.execute("INSERT INTO marks VALUES ('large', ?)", ["long gone " * 100_000])
        with old:
            old.execute("DELETE FROM marks WHERE name = 'large'")
    assert b"long gone" in on_disk(tmp_path)
    with closing(Database(Settings(data_dir=tmp_path, database_url=None))) as database:
        migrate(database)
        assert b"long gone" not in on_disk(tmp_path)


def test_no_other_process_can_write_until_a_commit_and_its_checkpoint_have_ended(api):
    """SQLite runs a checkpoint inside the commit, and the connection goes back to the pool after that."""
    database, could_write = api.service.database, []

    def try_to_write(_, record):
        if record.info.pop("committed", None) == threading.get_ident():
            other = named_lock(database.engine, "write")
            could_write.append(other.hold())
            other.release()

    event.listen(database.engine, "commit", lambda connection: connection.info.update(committed=threading.get_ident()))
    event.listen(database.engine, "checkin", try_to_write)
    for value in (500, 510):  # the second goes to the journal
        api.post("/readings", json={"co2": value})
    assert len(could_write) >= 2
    assert not any(could_write)
