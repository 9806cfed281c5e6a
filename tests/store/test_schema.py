import gzip
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from occupancy.settings import Settings
from occupancy.store.database import Database
from occupancy.store.migrate import migrate
from occupancy.store.tables import metadata
from tests.releases.stored import RELEASES


@pytest.mark.both_databases
def test_the_migrations_make_the_tables_that_the_code_declares(service):
    with service.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_the_first_release_is_left_with_just_those_tables(tmp_path):
    (tmp_path / "occupancy.db").write_bytes(gzip.decompress((RELEASES / "0.1.0/occupancy.db.gz").read_bytes()))
    with closing(Database(Settings(data_dir=tmp_path, database_url=None))) as database:
        migrate(database)
        with database.read() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []
