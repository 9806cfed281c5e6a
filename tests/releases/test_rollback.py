"""A rollback that was made with 0.1.0 still holds after the upgrade."""

import gzip
import sqlite3
from contextlib import closing

from occupancy.settings import Settings
from occupancy.spaces.service import Service
from occupancy.store.migrate import migrate
from occupancy.store.spaces import list_spaces
from tests.releases.stored import RELEASES


def test_it_becomes_a_rejection(tmp_path):
    path = tmp_path / "occupancy.db"
    path.write_bytes(gzip.decompress((RELEASES / "0.1.0" / "occupancy.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("UPDATE spaces SET active_version = 1, pinned = 0 WHERE id = 1")
        old.execute("UPDATE upkeep SET hold = '{}' WHERE space_id = 1")
    with closing(Service(Settings(data_dir=tmp_path))) as service:
        migrate(service.database)
        with service.database.read() as connection:
            assert {space.id: space.rejected_version for space in list_spaces(connection)} == {1: 2, 2: None}
