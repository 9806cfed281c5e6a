import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from occupancy.store.tables import metadata

# The job queue keeps its own tables beside ours.
OURS = {"include_name": lambda name, kind, _: kind != "table" or name in metadata.tables}


@pytest.mark.both_databases
def test_the_migrations_make_the_tables_that_the_code_declares(service):
    with service.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=OURS), metadata) == []
