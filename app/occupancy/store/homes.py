"""A home is a top space with all the spaces below it. A room that has no parent is a home of one space."""

from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Connection, func, select

from occupancy.store.spaces import Space, get_space, lock_space
from occupancy.store.tables import spaces

_LAYOUT_LOCK = 0x686F6D6573


@dataclass(frozen=True)
class Home:
    """spaces: by name, with each parent before its children."""

    spaces: dict[str, Space]

    @cached_property
    def top(self) -> Space:
        """It holds what the home shares: the versions, the pin, the jobs and the settings of training."""
        return next(iter(self.spaces.values()))

    def children(self, name: str) -> list[str]:
        return [space.name for space in self.spaces.values() if space.parent == name]

    def descendants(self, name: str) -> list[str]:
        return [other for child in self.children(name) for other in (child, *self.descendants(child))]

    def ancestors(self, name: str) -> list[str]:
        parent = self.spaces[name].parent
        return [] if parent is None else [parent, *self.ancestors(parent)]


def top_of(connection: Connection, space: Space) -> Space:
    while space.parent is not None:
        space = get_space(connection, space.parent)
    return space


def load_home(connection: Connection, space: Space) -> Home:
    """The home that this space is in."""
    level, found = [top_of(connection, space)], {}
    while level:
        found |= {member.name: member for member in level}
        below = select(spaces).where(spaces.c.parent.in_([member.name for member in level]))
        level = sorted((Space(*row) for row in connection.execute(below)), key=lambda member: member.name)
    return Home(found)


def lock_layout(connection: Connection, *, changing: bool = False) -> None:
    """Keep spaces from changing parents, or take the sole right to move them. Take it before any space's lock."""
    if connection.dialect.name == "postgresql":  # SQLite has one writer anyway
        lock = func.pg_advisory_xact_lock if changing else func.pg_advisory_xact_lock_shared
        connection.execute(select(lock(_LAYOUT_LOCK)))


def lock_in_home(connection: Connection, name: str, *, create: bool = False) -> Space:
    """`lock_space`, after its top space, so that the changes of one home happen one after another."""
    lock_layout(connection)
    if parent := connection.scalar(select(spaces.c.parent).where(spaces.c.name == name)):
        lock_space(connection, top_of(connection, get_space(connection, parent)).name)
    return lock_space(connection, name, create=create)
