"""Spaces. Every change to one starts by locking its row, so its changes happen one after another."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, exists, select, update
from sqlalchemy.dialects import postgresql, sqlite

from occupancy.errors import NotFoundError
from occupancy.readings import now
from occupancy.store.database import Database
from occupancy.store.tables import answers, metadata, spaces, upkeep


@dataclass(frozen=True, slots=True)
class Space:
    """renames: from each former name of a sensor to its present one."""

    id: int
    name: str
    created_at: int
    timezone: str | None
    features: Literal["activity", "raw"]
    max_components: int
    seed: int
    retention_days: int | None
    renames: dict[str, str]
    last_upload: dict[str, Any] | None
    active_version: int | None
    pinned: bool
    last_version: int
    revision: int
    base_revision: int
    parent: str | None
    min_hold_seconds: int | None
    max_hold_seconds: int | None
    preference: str
    rejected_version: int | None


_BY_NAME = select(spaces).where(spaces.c.name == bindparam("wanted"))
_REVISIONS = select(spaces.c.id, spaces.c.revision)
_SOME_REVISIONS = _REVISIONS.where(spaces.c.id.in_(bindparam("ids", expanding=True)))


def find_space(connection: Connection, name: str) -> Space | None:
    row = connection.execute(_BY_NAME, {"wanted": name}).first()
    return None if row is None else Space(*row)


def get_space(connection: Connection, name: str) -> Space:
    if space := find_space(connection, name):
        return space
    raise unknown_space(name)


def list_spaces(connection: Connection) -> list[Space]:
    return [Space(*row) for row in connection.execute(select(spaces).order_by(spaces.c.name))]


def space_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(spaces.c.name)))


def space_revisions(database: Database, ids: Iterable[int] | None = None) -> dict[int, int]:
    """Of these spaces, or of all."""
    with database.glance() as connection:
        rows = connection.execute(_REVISIONS) if ids is None else connection.execute(_SOME_REVISIONS, {"ids": [*ids]})
        return {row.id: row.revision for row in rows}


def lock_space(connection: Connection, name: str, *, create: bool = False) -> Space:
    """Begin a change. Every process will reload what it holds of the space."""
    raised = spaces.c.revision + 1
    lock = update(spaces).where(spaces.c.name == name).values(revision=raised, base_revision=raised).returning(spaces)
    row = connection.execute(lock).mappings().first()
    if row is None and create:
        insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
        connection.execute(insert(spaces).values(name=name, created_at=now()).on_conflict_do_nothing())
        row = connection.execute(lock).mappings().first()
    if row is None:
        raise unknown_space(name)
    return Space(**row)


def update_space(connection: Connection, space_id: int, **columns: object) -> Space:
    change = update(spaces).where(spaces.c.id == space_id).values(columns).returning(spaces)
    return Space(**connection.execute(change).mappings().one())


def delete_space(connection: Connection, space_id: int) -> None:
    connection.execute(delete(spaces).where(spaces.c.id == space_id))


def is_unused(connection: Connection, space: Space) -> bool:
    """Whether it is as it was made, so that deleting it loses nothing that anyone sent or chose."""
    chosen = space.retention_days, space.min_hold_seconds, space.max_hold_seconds
    if chosen != (None, None, None) or space.preference != "balanced":
        return False
    owned = [table for table in metadata.tables.values() if "space_id" in table.c and table not in (answers, upkeep)]
    rows = [spaces.c.parent == space.name, *(table.c.space_id == space.id for table in owned)]
    return not any(connection.scalar(select(exists().where(row))) for row in rows)


def unknown_space(name: str) -> NotFoundError:
    return NotFoundError(f"There is no space named {name!r}. A space is made when it is first sent readings.")
