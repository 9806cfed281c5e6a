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
    _add_controls()
    _keep_rejections()
    _add_rounds()
    _add_uploads()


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


def _reference(table: str, column: str, target: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=False)


def _add_controls() -> None:
    op.add_column("spaces", sa.Column("min_hold_seconds", sa.Integer()))
    op.add_column("spaces", sa.Column("max_hold_seconds", sa.Integer()))
    op.add_column("spaces", sa.Column("preference", sa.Text(), nullable=False, server_default="balanced"))
    op.add_column("spaces", sa.Column("rejected_version", sa.Integer()))
    op.add_column("versions", sa.Column("rejected", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("sensors", sa.Column("role", sa.Text()))
    op.create_table(
        "overrides",
        _reference("overrides", "space_id", "spaces"),
        sa.Column("start_at", sa.BigInteger(), nullable=False),
        sa.Column("end_at", sa.BigInteger(), nullable=False),
        sa.Column("occupied", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("space_id", "start_at", name=op.f("pk_overrides")),
    )
    op.create_table(
        "answers",
        _reference("answers", "space_id", "spaces"),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("occupied", sa.Boolean()),
        sa.Column("summary", sa.Text()),
        sa.Column("model_version", sa.Integer()),
        sa.Column("false_off", sa.Text()),
        sa.PrimaryKeyConstraint("space_id", "at", name=op.f("pk_answers")),
        sqlite_with_rowid=False,
    )


def _keep_rejections() -> None:
    """A rollback that still holds goes on holding."""
    op.execute(
        "UPDATE spaces SET rejected_version = ("
        "SELECT max(number) FROM versions WHERE space_id = spaces.id AND promoted AND number > spaces.active_version"
        ") WHERE NOT pinned AND id IN (SELECT space_id FROM upkeep WHERE hold IS NOT NULL)"
    )
    op.execute("ALTER TABLE upkeep DROP COLUMN hold")


def _add_rounds() -> None:
    op.add_column("labels", sa.Column("source", sa.Text(), nullable=False, server_default="stated"))
    op.add_column("labels", sa.Column("round", sa.Integer()))
    op.add_column("labels", sa.Column("origin", sa.Integer()))
    op.create_table(
        "label_removals",
        sa.Column("id", sa.Integer(), nullable=False),
        _reference("label_removals", "space_id", "spaces"),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_label_removals")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_label_removals_space_id"), "label_removals", ["space_id"])
    op.create_table(
        "rounds",
        _reference("rounds", "space_id", "spaces"),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("closes_at", sa.BigInteger(), nullable=False),
        sa.Column("questions", sa.JSON(), nullable=False),
        sa.Column("skipped", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("space_id", "number", name=op.f("pk_rounds")),
    )


def _add_uploads() -> None:
    op.create_table(
        "uploads",
        sa.Column("id", sa.Integer(), nullable=False),
        _reference("uploads", "space_id", "spaces"),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("before", sa.JSON(), nullable=False),
        sa.Column("vectors", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_uploads")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_uploads_space_id"), "uploads", ["space_id"])
    op.create_table(
        "upload_parts",
        _reference("upload_parts", "upload_id", "uploads"),
        _reference("upload_parts", "sensor_id", "sensors"),
        sa.Column("first_at", sa.BigInteger()),
        sa.Column("last_at", sa.BigInteger()),
        sa.Column("before", sa.JSON(none_as_null=True)),
        sa.Column("added", sa.LargeBinary()),
        sa.Column("replaced", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("upload_id", "sensor_id", name=op.f("pk_upload_parts")),
    )
    op.create_index(op.f("ix_upload_parts_sensor_id"), "upload_parts", ["sensor_id"])
