"""Homes and control

Add tables and columns only, and never use `batch_alter_table`. On SQLite it rebuilds the table, and dropping the old
one deletes every row that refers to it.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_parents()
    _replace_dbos()
    _add_feed_topics()


def _add_parents() -> None:
    # SQLite takes a foreign key only inside the column's definition, which Alembic does not write.
    op.execute("ALTER TABLE spaces ADD COLUMN parent TEXT CONSTRAINT fk_spaces_parent REFERENCES spaces (name)")
    op.create_index(op.f("ix_spaces_parent"), "spaces", ["parent"])


def _add_feed_topics() -> None:
    op.add_column("feeds", sa.Column("topics", sa.JSON(), nullable=False, server_default="{}"))
    op.execute("UPDATE feeds SET topics = synced, synced = '{}' WHERE hub = 'mqtt'")


def _replace_dbos() -> None:
    """Workers now claim jobs in the jobs table, which always was the record of them."""
    op.add_column("jobs", sa.Column("worker", sa.Integer))
    op.execute("DELETE FROM marks WHERE name = 'dbos_version'")
    connection = op.get_bind()
    if connection.dialect.name == "sqlite":
        tables = (
            "durable_object_state external_objects operation_outputs workflow_output workflow_input queues "
            "application_versions workflow_schedules workflow_events_history streams workflow_events notifications "
            "workflow_status dbos_migrations"
        )
        for table in tables.split():
            op.execute(f"DROP TABLE IF EXISTS {table}")
    elif sa.inspect(connection).has_table("application_versions", schema="dbos"):
        of_other_programs = sa.text("SELECT count(*) FROM dbos.application_versions WHERE version_name <> '1'")
        if not connection.scalar(of_other_programs):
            op.execute("DROP SCHEMA dbos CASCADE")
