"""What periodic work remembers of each space. Writing it makes no process reload the space."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, or_, select
from sqlalchemy.dialects import postgresql, sqlite

from occupancy.store.tables import spaces, upkeep


@dataclass(frozen=True, slots=True)
class Memo:
    """attempt: the space as its last training found it."""

    attempt: dict[str, Any] | None = None


def load_memo(connection: Connection, space_id: int) -> Memo:
    row = connection.execute(select(upkeep.c.attempt).where(upkeep.c.space_id == space_id)).first()
    return Memo(*row or ())


def remember(connection: Connection, space_id: int, **columns: object) -> None:
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    row = insert(upkeep).values(space_id=space_id, **columns)
    connection.execute(row.on_conflict_do_update(index_elements=[upkeep.c.space_id], set_=columns))


def spaces_to_visit(connection: Connection, at: int, pause: int, limit: int) -> list[str]:
    """Those that changed or are due, longest unvisited first. Live readings alone earn one visit each `pause`."""
    wanted = or_(
        upkeep.c.space_id.is_(None),
        upkeep.c.due_at <= at,
        spaces.c.base_revision > upkeep.c.seen_revision,
        (spaces.c.revision > upkeep.c.seen_revision) & (upkeep.c.visited_at <= at - pause),
    )
    # What a user has just changed goes ahead of routine visits.
    order = ((spaces.c.base_revision > upkeep.c.seen_revision).desc().nulls_first(), upkeep.c.visited_at)
    return list(connection.scalars(select(spaces.c.name).outerjoin(upkeep).where(wanted).order_by(*order).limit(limit)))


def load_conditions(connection: Connection) -> dict[int, dict[str, list[Any]]]:
    """By space id: its sensors' conditions at the last visit."""
    return dict(connection.execute(select(upkeep.c.space_id, upkeep.c.conditions)).all())
