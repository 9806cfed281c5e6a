"""Spaces, their sensors and their excluded periods."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import AfterValidator, BaseModel, Field

from occupancy.access.roles import Role
from occupancy.api.dependencies import SPACE_PATH, Id, PathSpace, TheService, needs
from occupancy.model.controls import Preference, SensorRole
from occupancy.readings.names import space_name, timezone_name
from occupancy.sensors.kinds import Kind
from occupancy.spaces import catalog, editing, sensors
from occupancy.spaces.catalog import SensorView, SpaceView
from occupancy.spaces.editing import MAX_HOLD_SECONDS, MAX_RETENTION_DAYS, ExclusionView, Note
from occupancy.spaces.fields import View

router = APIRouter(tags=["Spaces"])

_ADMIN = [needs(Role.ADMIN)]
_SENSOR_PATH = SPACE_PATH + "/sensors/{sensor:text}"
_Hold = Annotated[int, Field(ge=0, le=MAX_HOLD_SECONDS)] | None


class Spaces(View):
    spaces: list[SpaceView]


class Exclusions(View):
    exclusions: list[ExclusionView]


class SpaceChange(BaseModel, extra="forbid"):
    parent: Annotated[str, AfterValidator(space_name)] | None = Field(
        None, description="The floor or home to put it in, which is made if need be. Null takes it out."
    )
    timezone: Annotated[str, AfterValidator(timezone_name)] | None = Field(None, examples=["Europe/Berlin"])
    retention_days: int | None = Field(
        None,
        ge=1,
        le=MAX_RETENTION_DAYS,
        strict=True,
        description="Readings are deleted once they are this much older than the newest one. Null keeps all.",
    )
    min_hold_seconds: _Hold = Field(None, description="The least time that it stays on after its last detector.")
    max_hold_seconds: _Hold = Field(None, description="The most time that it does. Null leaves either to the model.")
    preference: Preference = Field(Preference.BALANCED, description="A floor or a home gives it to all its spaces.")


class SensorChange(BaseModel, extra="forbid"):
    name: str | None = Field(None, description="Another sensor's name merges the two histories.")
    overwrite: bool = Field(False, description="In a merge, the later sensor wins where both have a reading.")
    kind: Kind | None = Field(None, description="Null lets the service tell.")
    excluded: bool = Field(False, description="Its readings are still stored, but never used.")
    role: SensorRole | None = Field(None, description="It only starts occupancy, only holds it, or masks motion.")


class NewExclusion(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    start: str = Field(examples=["2026-12-20T00:00:00Z"])
    end: str = Field(examples=["2027-01-02T00:00:00Z"])
    note: Note | None = None


@router.get("/spaces")
def list_spaces(service: TheService) -> Spaces:
    return Spaces(spaces=catalog.list_spaces(service))


@router.get(SPACE_PATH)
def get_space(service: TheService, space: PathSpace) -> SpaceView:
    return catalog.get_space(service, space)


@router.patch(SPACE_PATH, dependencies=_ADMIN)
def change_space(service: TheService, space: PathSpace, change: SpaceChange) -> SpaceView:
    """A field that is left out stays as it is."""
    editing.change_space(service, space, change.model_dump(exclude_unset=True))
    return catalog.get_space(service, space)


@router.delete(SPACE_PATH, status_code=204, dependencies=_ADMIN)
def delete_space(
    service: TheService,
    space: PathSpace,
    rooms: Annotated[bool, Query(description="Delete the spaces in it too. Otherwise they move up a level.")] = False,
) -> None:
    """Delete the space with all of its readings, labels, versions and jobs."""
    editing.delete_space(service, space, rooms=rooms)


@router.patch(_SENSOR_PATH, dependencies=_ADMIN)
def change_sensor(service: TheService, space: PathSpace, sensor: str, change: SensorChange) -> SensorView:
    """A field that is left out stays as it is. Hubs may go on sending a sensor's former name."""
    changes = change.model_dump(mode="json", exclude_unset=True, exclude={"name", "overwrite"})
    name = sensors.change_sensor(service, space, sensor, change.name, changes, overwrite=change.overwrite)
    return catalog.get_sensor(service, space, name)


@router.delete(_SENSOR_PATH, status_code=204, dependencies=_ADMIN)
def purge_sensor(service: TheService, space: PathSpace, sensor: str) -> None:
    """Delete the sensor with all of its readings."""
    sensors.purge_sensor(service, space, sensor)


@router.get(SPACE_PATH + "/exclusions")
def list_exclusions(service: TheService, space: PathSpace) -> Exclusions:
    return Exclusions(exclusions=editing.list_exclusions(service, space))


@router.post(SPACE_PATH + "/exclusions", status_code=201, dependencies=_ADMIN)
def exclude_period(service: TheService, space: PathSpace, period: NewExclusion) -> ExclusionView:
    """Keep a period, such as a holiday or building work, out of training. Its readings stay."""
    return editing.exclude_period(service, space, period.start, period.end, period.note)


@router.delete(SPACE_PATH + "/exclusions/{exclusion_id}", status_code=204, dependencies=_ADMIN)
def delete_exclusion(service: TheService, space: PathSpace, exclusion_id: Id) -> None:
    editing.delete_exclusion(service, space, exclusion_id)
