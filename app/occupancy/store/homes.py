"""A home is a top space with all the spaces below it. A room that has no parent is a home of one space."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Connection, bindparam, func, select

from occupancy.store.spaces import Space, get_space, lock_space
from occupancy.store.tables import spaces

_LAYOUT_LOCK = 0x686F6D6573
_CHILDREN = select(spaces).where(spaces.c.parent.in_(bindparam("parents", expanding=True)))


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

    def below(names: list[str]) -> list[Space]:
        return [Space(*row) for row in connection.execute(_CHILDREN, {"parents": names})]

    return _grown(top_of(connection, space), below)


def homes_of(listed: list[Space]) -> dict[str, Home]:
    """For each of all the spaces, its home."""
    children = defaultdict(list)
    for space in listed:
        children[space.parent].append(space)
    homes = [_grown(top, lambda names: [room for name in names for room in children[name]]) for top in children[None]]
    return {name: home for home in homes for name in home.spaces}


def _grown(top: Space, below: Callable[[list[str]], list[Space]]) -> Home:
    level, found = [top], dict[str, Space]()
    while level:
        found |= {space.name: space for space in level}
        level = sorted(below([space.name for space in level]), key=lambda space: space.name)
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
