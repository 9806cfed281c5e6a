"""A person's word on whether a space is occupied. Those that have ended are kept, so that replays match."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, insert, select, update

from occupancy.store.tables import overrides

MAX_OVERRIDES = 1000


@dataclass(frozen=True, slots=True)
class Override:
    start_at: int
    end_at: int
    occupied: bool


_COLUMNS = select(overrides.c.start_at, overrides.c.end_at, overrides.c.occupied)


def list_overrides(connection: Connection, space_id: int) -> list[Override]:
    """Oldest first. They do not overlap."""
    query = _COLUMNS.where(overrides.c.space_id == space_id).order_by(overrides.c.start_at)
    return [Override(*row) for row in connection.execute(query)]


def running_overrides(connection: Connection, at: int) -> dict[int, Override]:
    """By space id."""
    query = _COLUMNS.add_columns(overrides.c.space_id).where(overrides.c.start_at <= at, overrides.c.end_at > at)
    return {row.space_id: Override(*row[:-1]) for row in connection.execute(query)}


def end_overrides(connection: Connection, space_id: int, at: int) -> None:
    ours = overrides.c.space_id == space_id
    connection.execute(delete(overrides).where(ours, overrides.c.start_at >= at))
    connection.execute(update(overrides).where(ours, overrides.c.end_at > at).values(end_at=at))


def add_overrides(connection: Connection, space_id: int, new: Sequence[Override]) -> None:
    if not new:
        return
    connection.execute(insert(overrides), [asdict(override) | {"space_id": space_id} for override in new])
    ours = overrides.c.space_id == space_id
    spare = select(overrides.c.start_at).where(ours).order_by(overrides.c.start_at.desc()).offset(MAX_OVERRIDES)
    connection.execute(delete(overrides).where(ours, overrides.c.start_at.in_(spare)))


def delete_old_overrides(connection: Connection, space_id: int, cutoff: int) -> None:
    connection.execute(delete(overrides).where(overrides.c.space_id == space_id, overrides.c.end_at < cutoff))
