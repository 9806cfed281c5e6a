"""A space's model versions."""

from dataclasses import asdict
from typing import Any

from pydantic import ConfigDict, Field
from sqlalchemy import Connection

from occupancy.errors import ConflictError
from occupancy.model import TOP, Model
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.jobs import FlagView
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import Basis
from occupancy.store import versions
from occupancy.store.spaces import Space, update_space
from occupancy.store.upkeep import remember
from occupancy.store.versions import Version

_BY_ROOM = ("sensors", "states", "labels", "flags")


class Period(View):
    start: Timestamp
    end: Timestamp


class VersionView(View):
    version: int
    active: bool
    pinned: bool
    created_at: Timestamp
    trigger: str
    promoted: bool = Field(description="Whether it became the active version when it was trained.")
    verdict: str = Field(description="Why, or why not.")
    settings: dict[str, Any]
    window: Period | None = Field(description="The history that it learnt from. Null for rows without times.")
    sensors: dict[str, str] = Field(description="The kind of each sensor that it uses.")
    states: int
    labels: int
    flags: list[FlagView]


class Component(View):
    """One state of the room."""

    model_config = ConfigDict(extra="allow")

    weight: float
    alpha: list[float]
    probability: float | None = Field(description="That the room is occupied in this state.")
    level: str | None
    description: str | None


class VersionDetail(VersionView):
    model_config = ConfigDict(extra="allow")

    components: list[Component]
    diagnostics: dict[str, Any]


def list_versions(service: Service, name: str) -> list[VersionView]:
    with service.reading_top(name) as (connection, space):
        return [
            VersionView(**_fields(space, version, name)) for version in versions.list_versions(connection, space.id)
        ]


def get_version(service: Service, name: str, number: int) -> VersionDetail:
    with service.reading_top(name) as (connection, space):
        version, model = versions.get_version(connection, space, number)
    rooms, key = version.summary.get("rooms", {}), TOP if name == space.name else name
    described = Model.from_dict(model).describe(key) if key in (TOP, *rooms) else {"components": [], "diagnostics": {}}
    neighbours = {other or space.name: share for other, share in described.get("neighbours", {}).items()}
    below = [
        {"space": room, "parent": about["parent"] or space.name} | {field: about[field] for field in _BY_ROOM}
        for room, about in rooms.items()
        if key in (TOP, about["parent"])
    ]
    return VersionDetail(**described | _fields(space, version, name) | {"neighbours": neighbours, "rooms": below})


def activate(service: Service, name: str, number: int, *, pin: bool = False) -> VersionView:
    with service.changing_top(name) as (connection, space):
        return _activate(connection, space, number, pin or space.pinned)


def roll_back(service: Service, name: str) -> VersionView:
    """A candidate that was never active is passed over."""
    with service.changing_top(name) as (connection, space):
        served = [v.number for v in versions.list_versions(connection, space.id) if v.promoted or v.chosen]
        earlier = [number for number in served if number < (space.active_version or 0)]
        if not earlier:
            raise ConflictError(f"The space {name!r} has no earlier version to go back to.")
        return _activate(connection, space, earlier[-1], space.pinned)


def unpin(service: Service, name: str) -> None:
    with service.changing_top(name) as (connection, space):
        if space.pinned:
            update_space(connection, space.id, pinned=False)
            remember(connection, space.id, attempt=None, hold=None)  # what the pin kept out is tried again


def delete_version(service: Service, name: str, number: int) -> None:
    with service.changing_top(name) as (connection, space):
        versions.get_version(connection, space, number)
        if number == space.active_version:
            raise ConflictError(f"Version {number} is the active one. Activate another first, or delete the space.")
        versions.delete_versions(connection, space.id, [number])


def _activate(connection: Connection, space: Space, number: int, pinned: bool) -> VersionView:
    version, _ = versions.get_version(connection, space, number)
    versions.mark_chosen(connection, space.id, number)
    went_back = number < space.last_version
    hold = asdict(Basis.of_home(connection, space)) if went_back else None
    remember(connection, space.id, hold=hold)
    return VersionView(**_fields(update_space(connection, space.id, active_version=number, pinned=pinned), version))


def _fields(space: Space, version: Version, name: str | None = None) -> dict[str, Any]:
    """space: the top one. name: the space of its home whose sensors and states to show."""
    unknown = {"sensors": {}, "states": 0, "labels": 0, "flags": []}
    summary = version.summary if name in (None, space.name) else version.summary.get("rooms", {}).get(name, unknown)
    active, window = version.number == space.active_version, version.summary["window"]
    return {
        "version": version.number,
        "active": active,
        "pinned": active and space.pinned,
        "window": window and Period(start=window[0], end=window[1]),
        **{key: getattr(version, key) for key in ("created_at", "trigger", "promoted", "verdict", "settings")},
        **{key: summary[key] for key in _BY_ROOM},
    }
