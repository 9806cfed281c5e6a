"""Trained models. A version's model never changes once it is stored."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from occupancy.errors import NotFoundError
from occupancy.store.spaces import Space
from occupancy.store.tables import versions


@dataclass(frozen=True, slots=True)
class Version:
    """All but the model itself.

    verdict: why it was or was not promoted. units: those it was trained in. chosen: a user has made it active.
    rejected: a user has gone back from it, or has undone what it learnt from.
    """

    space_id: int
    number: int
    created_at: int
    trigger: str
    promoted: bool
    verdict: str
    settings: dict[str, Any]
    summary: dict[str, Any]
    units: dict[str, str]
    chosen: bool = False
    rejected: bool = False

    @property
    def has_answered(self) -> bool:
        return self.promoted or self.chosen

    @property
    def is_fallback(self) -> bool:
        """Whether going back may lead to it."""
        return self.has_answered and not self.rejected


_WITHOUT_MODEL = select(*(column for column in versions.c if column.name != "model"))


def list_versions(connection: Connection, space_id: int) -> list[Version]:
    query = _WITHOUT_MODEL.where(versions.c.space_id == space_id).order_by(versions.c.number)
    return [Version(*row) for row in connection.execute(query)]


def get_version(connection: Connection, space: Space, number: int) -> tuple[Version, dict[str, Any]]:
    """The version and its model."""
    query = select(versions).where(versions.c.space_id == space.id, versions.c.number == number)
    row = connection.execute(query).first() if 0 < number <= space.last_version else None
    if row is None:
        raise NotFoundError(f"The space {space.name!r} has no version {number}.")
    return Version(**{key: value for key, value in row._mapping.items() if key != "model"}), row.model


def add_version(connection: Connection, version: Version, model: dict[str, Any]) -> None:
    connection.execute(insert(versions), asdict(version) | {"model": model})


def mark_chosen(connection: Connection, space_id: int, number: int) -> None:
    one = (versions.c.space_id == space_id) & (versions.c.number == number)
    connection.execute(update(versions).where(one).values(chosen=True, rejected=False))


def mark_rejected(connection: Connection, space_id: int, numbers: list[int]) -> None:
    those = (versions.c.space_id == space_id) & versions.c.number.in_(numbers)
    connection.execute(update(versions).where(those).values(rejected=True))


def delete_versions(connection: Connection, space_id: int, numbers: list[int]) -> None:
    if numbers:
        one = delete(versions).where(versions.c.space_id == space_id, versions.c.number == bindparam("old"))
        connection.execute(one, [{"old": number} for number in numbers])
