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
    _add_feed_topics()


def _add_parents() -> None:
    # SQLite takes a foreign key only inside the column's definition, which Alembic does not write.
    op.execute("ALTER TABLE spaces ADD COLUMN parent TEXT CONSTRAINT fk_spaces_parent REFERENCES spaces (name)")
    op.create_index(op.f("ix_spaces_parent"), "spaces", ["parent"])


def _add_feed_topics() -> None:
    op.add_column("feeds", sa.Column("topics", sa.JSON(), nullable=False, server_default="{}"))
    op.execute("UPDATE feeds SET topics = synced, synced = '{}' WHERE hub = 'mqtt'")
