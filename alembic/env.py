"""Runs on the connection that `occupancy.store.migrate` hands over, inside its transaction."""

from alembic import context

from occupancy.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    # The job queue keeps its own tables in the same database.
    include_name=lambda name, kind, _: kind != "table" or name in metadata.tables,
)
context.run_migrations()
