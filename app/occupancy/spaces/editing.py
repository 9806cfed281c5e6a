"""Change a space's settings and excluded periods, or delete it."""

from typing import Annotated, Any

from pydantic import StringConstraints

from occupancy.errors import InvalidInputError, NotFoundError, TooLargeError
from occupancy.formats import read_time
from occupancy.spaces import layout
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.service import Service
from occupancy.store import labels
from occupancy.store.homes import load_home
from occupancy.store.labels import Exclusion
from occupancy.store.spaces import lock_space, update_space

MAX_EXCLUSIONS = 10_000
MAX_RETENTION_DAYS = 36_500
MAX_HOLD_SECONDS = 86_400

Note = Annotated[str, StringConstraints(max_length=500, pattern=r"^[^\x00]*$")]  # PostgreSQL cannot store NUL


class ExclusionView(View):
    id: int
    start: Timestamp
    end: Timestamp
    note: str | None


def change_space(service: Service, name: str, changes: dict[str, Any]) -> None:
    with service.changing(name, moving="parent" in changes) as (connection, space):
        if "parent" in changes:
            space = layout.place(connection, space, changes["parent"])
        space = layout.configure(connection, space, **{key: value for key, value in changes.items() if key != "parent"})
        least, most = space.min_hold_seconds or 0, space.max_hold_seconds
        if most is not None and least > most:
            raise InvalidInputError(f"The minimum hold, {least:,} seconds, is longer than the maximum, {most:,}.")
        for room in load_home(connection, space).descendants(name) if "preference" in changes else ():
            update_space(connection, lock_space(connection, room).id, preference=changes["preference"])


def delete_space(service: Service, name: str, *, rooms: bool = False) -> None:
    """Its readings, labels, versions and jobs go with it. A job that is running stops and publishes nothing.

    The spaces in it stay, unless `rooms` says that they go too.
    """
    with service.changing(name, moving=True) as (connection, space):
        gone = layout.remove(connection, space, with_rooms=rooms)
    for deleted in gone:
        service.handovers.forget(deleted)


def list_exclusions(service: Service, name: str) -> list[ExclusionView]:
    with service.reading(name) as (connection, space):
        return [_view(period) for period in labels.list_exclusions(connection, space.id)]


def exclude_period(service: Service, name: str, start: str, end: str, note: str | None) -> ExclusionView:
    """Its readings stay, but teach nothing from the next training on."""
    with service.changing(name) as (connection, space):
        period = read_time(start, space.timezone), read_time(end, space.timezone)
        if period[0] >= period[1]:
            raise InvalidInputError(f"The period must end after it starts, at {start}.")
        if len(labels.list_exclusions(connection, space.id)) >= MAX_EXCLUSIONS:
            raise TooLargeError(f"A space can have {MAX_EXCLUSIONS} excluded periods. Join or delete some.")
        return _view(labels.add_exclusion(connection, space.id, *period, note))


def delete_exclusion(service: Service, name: str, exclusion_id: int) -> None:
    with service.changing(name) as (connection, space):
        if not labels.delete_exclusion(connection, space.id, exclusion_id):
            raise NotFoundError(f"The space {name!r} has no excluded period {exclusion_id}.")


def _view(period: Exclusion) -> ExclusionView:
    return ExclusionView(id=period.id, start=period.start_at, end=period.end_at, note=period.note)
