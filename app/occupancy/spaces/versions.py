"""A space's model versions."""

from dataclasses import replace
from typing import Any

from pydantic import ConfigDict, Field
from sqlalchemy import Connection

from occupancy.errors import ConflictError
from occupancy.model import TOP, Model
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.jobs import FlagView
from occupancy.spaces.service import Service
from occupancy.spaces.training.contradictions import Code
from occupancy.store import versions
from occupancy.store.labels import list_labels, touching
from occupancy.store.spaces import Space, find_space, update_space
from occupancy.store.upkeep import remember
from occupancy.store.versions import Version

_BY_ROOM = ("sensors", "states", "labels", "flags")


class Period(View):
    start: Timestamp
    end: Timestamp


class VersionWarning(View):
    """Its answers plainly contradict a room's own detectors."""

    code: Code
    space: str
    message: str
    labels: list[int] = Field(description="The ids of that room's labels that disagree with its detectors.")


class VersionView(View):
    version: int
    active: bool
    pinned: bool
    rejected: bool = Field(description="You went back from it, or undid what it learnt from.")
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
    warnings: list[VersionWarning]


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
            VersionView(**_fields(connection, space, version, name))
            for version in versions.list_versions(connection, space.id)
        ]


def get_version(service: Service, name: str, number: int) -> VersionDetail:
    with service.reading_top(name) as (connection, space):
        version, model = versions.get_version(connection, space, number)
        fields = _fields(connection, space, version, name)
    rooms, key = version.summary.get("rooms", {}), TOP if name == space.name else name
    fitted = Model.from_dict(model)
    described = fitted.describe(key) if key in (TOP, *rooms) else {"components": [], "diagnostics": {}}

    def neighbours(of: dict[str, Any]) -> dict[str, float]:
        return {other or space.name: share for other, share in of.get("neighbours", {}).items()}

    below = [
        {"space": room, "parent": about["parent"] or space.name, "neighbours": neighbours(fitted.describe(room))}
        | {field: about[field] for field in _BY_ROOM}
        for room, about in rooms.items()
        if key in (TOP, about["parent"])
    ]
    return VersionDetail(**described | fields | {"neighbours": neighbours(described), "rooms": below})


def activate(service: Service, name: str, number: int, *, pin: bool = False) -> VersionView:
    """Activating an older one is going back. Pinning it is not, so that unpinning lets new versions in again."""
    with service.changing_top(name) as (connection, space):
        return _activate(connection, space, number, pin=pin)


def roll_back(service: Service, name: str, from_version: int | None = None) -> VersionView:
    """A version that was never active, or was rejected, is passed over."""
    with service.changing_top(name) as (connection, space):
        active = space.active_version or 0
        if from_version not in (None, active):
            raise ConflictError(f"Version {from_version} is no longer the active one, so nothing was changed.")
        earlier = [
            v.number for v in versions.list_versions(connection, space.id) if v.is_fallback and v.number < active
        ]
        if not earlier:
            raise ConflictError(f"The space {name!r} has no earlier version to go back to.")
        return _activate(connection, space, earlier[-1], pin=False)


def unpin(service: Service, name: str) -> None:
    with service.changing_top(name) as (connection, space):
        if space.pinned:
            _release(connection, space, pinned=False)


def resume_updates(service: Service, name: str) -> None:
    """After going back, let new versions take over again."""
    with service.changing_top(name) as (connection, space):
        if space.rejected_version is not None:
            _release(connection, space, rejected_version=None)


def delete_version(service: Service, name: str, number: int) -> None:
    with service.changing_top(name) as (connection, space):
        versions.get_version(connection, space, number)
        if number == space.active_version:
            raise ConflictError(f"Version {number} is the active one. Activate another first, or delete the space.")
        versions.delete_versions(connection, space.id, [number])


def _release(connection: Connection, space: Space, **columns: object) -> None:
    update_space(connection, space.id, **columns)
    remember(connection, space.id, attempt=None)  # what was kept out is tried again


def _activate(connection: Connection, space: Space, number: int, *, pin: bool) -> VersionView:
    version, _ = versions.get_version(connection, space, number)
    active, rejected = space.active_version or 0, space.rejected_version
    if number < active and not pin:
        known = versions.list_versions(connection, space.id)
        versions.mark_rejected(
            connection, space.id, [v.number for v in known if v.has_answered and number < v.number <= active]
        )
        rejected = max(active, rejected or 0)
    elif number >= (rejected or 0):
        rejected = None
    versions.mark_chosen(connection, space.id, number)
    space = update_space(
        connection, space.id, active_version=number, pinned=pin or space.pinned, rejected_version=rejected
    )
    return VersionView(**_fields(connection, space, replace(version, rejected=False)))


def _warning(connection: Connection, top: Space, stored: dict[str, Any]) -> VersionWarning:
    """Labels are found by their moments, because their ids change when a space is imported."""
    name, moments = stored["key"] or top.name, stored["moments"]
    room = find_space(connection, name) if moments else None
    nearby = list_labels(connection, room.id, touching(min(moments), max(moments))) if room else []
    ids = [label.id for label in nearby if (label.start_at + label.end_at) // 2 in moments]
    return VersionWarning(code=stored["code"], space=name, message=stored["message"], labels=ids)


def _fields(connection: Connection, space: Space, version: Version, name: str | None = None) -> dict[str, Any]:
    """space: the top one. name: the space of its home whose sensors and states to show."""
    unknown = {"sensors": {}, "states": 0, "labels": 0, "flags": []}
    summary = version.summary if name in (None, space.name) else version.summary.get("rooms", {}).get(name, unknown)
    active, window = version.number == space.active_version, version.summary["window"]
    return {
        "version": version.number,
        "active": active,
        "pinned": active and space.pinned,
        "rejected": version.rejected,
        "warnings": [_warning(connection, space, stored) for stored in version.summary.get("warnings", ())],
        "window": window and Period(start=window[0], end=window[1]),
        **{key: getattr(version, key) for key in ("created_at", "trigger", "promoted", "verdict", "settings")},
        **{key: summary[key] for key in _BY_ROOM},
    }
