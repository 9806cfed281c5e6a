"""The schema. Times are milliseconds since the epoch."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    column,
    false,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def space_column(*, primary_key: bool = False, index: bool = False) -> Column[int]:
    reference = ForeignKey("spaces.id", ondelete="CASCADE")
    return Column("space_id", Integer, reference, nullable=False, primary_key=primary_key, index=index)


spaces = Table(
    "spaces",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("created_at", BigInteger, nullable=False),
    Column("timezone", Text),
    Column("features", Text, nullable=False, default="activity"),
    Column("max_components", Integer, nullable=False, default=16),
    Column("seed", BigInteger, nullable=False, default=0),
    Column("retention_days", Integer),
    Column("renames", JSON, nullable=False, default={}),
    Column("last_upload", JSON(none_as_null=True)),
    Column("active_version", Integer),
    Column("pinned", Boolean, nullable=False, default=False),
    Column("last_version", Integer, nullable=False, default=0),
    # Every change raises `revision`. Any but an entry in the journal also moves `base_revision` up to it.
    Column("revision", BigInteger, nullable=False, default=0),
    Column("base_revision", BigInteger, nullable=False, default=0),
    Column("parent", Text, ForeignKey("spaces.name"), index=True),
    Column("min_hold_seconds", Integer),
    Column("max_hold_seconds", Integer),
    Column("preference", Text, nullable=False, server_default="balanced"),
    Column("rejected_version", Integer),
    sqlite_autoincrement=True,  # a deleted space's id must not come back: caches and running jobs hold it
)

sensors = Table(
    "sensors",
    metadata,
    Column("id", Integer, primary_key=True),
    space_column(),
    Column("name", Text, nullable=False),
    Column("device_class", Text),
    Column("units", JSON, nullable=False, default=[]),
    Column("kind", Text),
    Column("excluded", Boolean, nullable=False, default=False),
    # These three describe the chunks. The journal comes on top.
    Column("readings", BigInteger, nullable=False, default=0),
    Column("first_at", BigInteger),
    Column("last_at", BigInteger),
    Column("role", Text),
    UniqueConstraint("space_id", "name"),
)

chunks = Table(
    "chunks",
    metadata,
    Column("sensor_id", Integer, ForeignKey("sensors.id", ondelete="CASCADE"), primary_key=True),
    Column("first_at", BigInteger, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

journal = Table(
    "journal",
    metadata,
    space_column(primary_key=True),
    Column("revision", BigInteger, primary_key=True),
    Column("sensor_id", Integer, primary_key=True),
    Column("at", BigInteger, primary_key=True),
    Column("value", Double),
    sqlite_with_rowid=False,  # one page written a reading, not two
)

vectors = Table(
    "vectors",
    metadata,
    space_column(primary_key=True),
    Column("names", JSON, nullable=False),
    Column("units", JSON, nullable=False),
    Column("rows", BigInteger, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

labels = Table(
    "labels",
    metadata,
    Column("id", Integer, primary_key=True),
    space_column(index=True),
    Column("start_at", BigInteger, nullable=False),
    Column("end_at", BigInteger, nullable=False),
    Column("occupied", Boolean, nullable=False),
    Column("people", Double),
    Column("created_at", BigInteger, nullable=False),
    Column("source", Text, nullable=False, server_default="stated"),
    Column("round", Integer),
    Column("origin", Integer),  # the id of the label that it is a piece of, whose place in the order it keeps
    sqlite_autoincrement=True,
)

label_removals = Table(
    "label_removals",
    metadata,
    Column("id", Integer, primary_key=True),
    space_column(index=True),
    Column("labels", JSON, nullable=False),
    sqlite_autoincrement=True,
)

rounds = Table(
    "rounds",
    metadata,
    space_column(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("created_at", BigInteger, nullable=False),
    Column("closes_at", BigInteger, nullable=False),
    Column("questions", JSON, nullable=False),
    Column("skipped", JSON, nullable=False),
)

overrides = Table(
    "overrides",
    metadata,
    space_column(primary_key=True),
    Column("start_at", BigInteger, primary_key=True),
    Column("end_at", BigInteger, nullable=False),
    Column("occupied", Boolean, nullable=False),
)

answers = Table(
    "answers",
    metadata,
    space_column(primary_key=True),
    Column("at", BigInteger, primary_key=True),
    Column("occupied", Boolean),
    Column("summary", Text),
    Column("model_version", Integer),
    Column("false_off", Text),
    sqlite_with_rowid=False,
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Integer, primary_key=True),
    space_column(index=True),
    Column("at", BigInteger, nullable=False),
    Column("report", JSON, nullable=False),
    Column("before", JSON, nullable=False),
    Column("vectors", LargeBinary),
    sqlite_autoincrement=True,
)

# What an upload did to one sensor. It goes with the sensor, so deleted readings stay deleted.
upload_parts = Table(
    "upload_parts",
    metadata,
    Column("upload_id", Integer, ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
    Column("sensor_id", Integer, ForeignKey("sensors.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("first_at", BigInteger),
    Column("last_at", BigInteger),
    Column("before", JSON(none_as_null=True)),
    Column("added", LargeBinary),
    Column("replaced", LargeBinary),
)

exclusions = Table(
    "exclusions",
    metadata,
    Column("id", Integer, primary_key=True),
    space_column(index=True),
    Column("start_at", BigInteger, nullable=False),
    Column("end_at", BigInteger, nullable=False),
    Column("note", Text),
    sqlite_autoincrement=True,
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    space_column(index=True),
    Column("trigger", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("progress", Double, nullable=False, default=0.0),
    Column("created_at", BigInteger, nullable=False),
    Column("started_at", BigInteger),
    Column("finished_at", BigInteger),
    Column("model_version", Integer),
    Column("promoted", Boolean),
    Column("verdict", Text),
    Column("flags", JSON, nullable=False, default=[]),
    Column("error", Text),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("worker", Integer),  # the one that claimed it last
)

versions = Table(
    "versions",
    metadata,
    space_column(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("created_at", BigInteger, nullable=False),
    Column("trigger", Text, nullable=False),
    Column("promoted", Boolean, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("summary", JSON, nullable=False),
    Column("units", JSON, nullable=False),
    Column("chosen", Boolean, nullable=False, server_default=false()),
    Column("model", JSON, nullable=False),
    Column("rejected", Boolean, nullable=False, server_default=false()),
)

upkeep = Table(
    "upkeep",
    metadata,
    space_column(primary_key=True),
    Column("seen_revision", BigInteger, nullable=False, default=0),
    Column("visited_at", BigInteger, nullable=False, default=0),
    Column("due_at", BigInteger, nullable=False, default=0),
    Column("conditions", JSON, nullable=False, default={}),
    Column("attempt", JSON(none_as_null=True)),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_digest", Text, primary_key=True),
    Column("purpose", Text, nullable=False),
    Column("key_digest", Text, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
)

_in_use = column("revoked_at").is_(None)
api_keys = Table(
    "api_keys",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("revoked_at", BigInteger),
    Index(None, "name", unique=True, sqlite_where=_in_use, postgresql_where=_in_use),
)

# Facts about this database itself, which a backup leaves behind.
marks = Table(
    "marks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

links = Table(
    "links",
    metadata,
    Column("hub", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("secret", Text),
    Column("options", JSON, nullable=False),
    Column("saved_at", BigInteger, nullable=False),
    Column("connected", Boolean, nullable=False),
    Column("error", Text),
)

# An area or a topic whose readings go to a space. It goes when its space does, so a link never brings one back.
feeds = Table(
    "feeds",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("hub", Text, ForeignKey("links.hub", ondelete="CASCADE"), nullable=False),
    space_column(index=True),
    Column("source", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("synced", JSON, nullable=False, default={}),
    Column("ready", Boolean, nullable=False, default=False),
    Column("job", Text),
    Column("topics", JSON, nullable=False, server_default="{}"),
    sqlite_autoincrement=True,
)

# A row outlives its space until the hub has been told to remove the entities.
entity_names = Table(
    "entity_names",
    metadata,
    Column("space", Text, primary_key=True),
    Column("slug", Text, nullable=False, unique=True),
)
