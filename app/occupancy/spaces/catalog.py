"""Describe spaces and their sensors."""

from pydantic import Field

from occupancy.errors import NotFoundError
from occupancy.model.controls import Preference, SensorRole
from occupancy.readings import now
from occupancy.spaces.control.overrides import OverrideView
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.ingest.report import UploadReport
from occupancy.spaces.maintenance.health import Condition, Health, assess_sensors, unexamined
from occupancy.spaces.service import Service
from occupancy.store import spaces
from occupancy.store.homes import Home, homes_of, load_home
from occupancy.store.overrides import Override, running_overrides
from occupancy.store.sensors import Sensor, load_sensors, sensors_by_space
from occupancy.store.spaces import Space
from occupancy.store.upkeep import load_conditions
from occupancy.store.vectors import count_vectors, vector_counts

MAX_SENSORS_ASSESSED = 100


class SensorView(View):
    name: str
    kind: str
    kind_is_automatic: bool
    unit: str | None
    device_class: str | None
    excluded: bool
    role: SensorRole | None
    readings: int
    first: Timestamp | None
    last: Timestamp | None
    health: Health
    health_detail: str | None
    left_out: str | None = Field(description="Why it is not used, if its kind is `ignored`.")


class SpaceView(View):
    name: str
    parent: str | None = Field(description="The floor or home that it is in.")
    children: list[str] = Field(description="The spaces that are directly in it.")
    readings: int = Field(description="The number stored. A row without a time counts once.")
    sensors: list[SensorView]
    active_version: int | None = Field(description="Versions, the pin and the settings of training are its home's.")
    pinned: bool
    rejected_version: int | None = Field(description="The one that you went back from. New versions are held back.")
    last_upload: UploadReport | None
    timezone: str | None
    features: str
    max_components: int
    seed: int
    retention_days: int | None
    min_hold_seconds: int | None
    max_hold_seconds: int | None
    preference: Preference
    override: OverrideView | None
    created_at: Timestamp


_SHARED = {"active_version", "pinned", "rejected_version", "features", "max_components", "seed"}
_OWN = SpaceView.model_fields.keys() - _SHARED - {"readings", "sensors", "children", "override"}


def list_spaces(service: Service) -> list[SpaceView]:
    """With many sensors, their kinds and health are those that the worker last found."""
    with service.database.read() as connection:
        sensors, vectors = sensors_by_space(connection), vector_counts(connection)
        listed, overrides = spaces.list_spaces(connection), running_overrides(connection, now())
        if sum(map(len, sensors.values())) <= MAX_SENSORS_ASSESSED:
            conditions = {space.id: assess_sensors(connection, space, sensors[space.id]) for space in listed}
        else:
            conditions = {
                space_id: {name: Condition(*fields) for name, fields in found.items()}
                for space_id, found in load_conditions(connection).items()
            }
    homes = homes_of(listed)
    return [
        _view(homes[s.name], s, sensors[s.id], conditions.get(s.id, {}), vectors.get(s.id, 0), overrides.get(s.id))
        for s in listed
    ]


def get_space(service: Service, name: str) -> SpaceView:
    with service.reading(name) as (connection, space):
        sensors = load_sensors(connection, space.id)
        conditions = assess_sensors(connection, space, sensors)
        vectors, override = count_vectors(connection, space.id), running_overrides(connection, now()).get(space.id)
        return _view(load_home(connection, space), space, sensors, conditions, vectors, override)


def get_sensor(service: Service, name: str, sensor: str) -> SensorView:
    for view in get_space(service, name).sensors:
        if view.name == sensor:
            return view
    raise NotFoundError(f"The space {name!r} has no sensor {sensor!r}.")


def _view(
    home: Home,
    space: Space,
    sensors: dict[str, Sensor],
    conditions: dict[str, Condition],
    vectors: int,
    override: Override | None,
) -> SpaceView:
    return SpaceView(
        readings=sum(sensor.readings for sensor in sensors.values()) + vectors,
        sensors=[_sensor_view(sensor, conditions.get(name) or unexamined(sensor)) for name, sensor in sensors.items()],
        override=OverrideView.of(override),
        children=home.children(space.name),
        **{key: getattr(home.top, key) for key in _SHARED},
        **{key: getattr(space, key) for key in _OWN},
    )


def _sensor_view(sensor: Sensor, condition: Condition) -> SensorView:
    return SensorView(
        name=sensor.name,
        kind=condition.kind,
        kind_is_automatic=sensor.kind is None,
        unit=sensor.unit,
        device_class=sensor.device_class,
        excluded=sensor.excluded,
        role=SensorRole(sensor.role) if sensor.role else None,
        readings=sensor.readings,
        first=sensor.first_at,
        last=sensor.last_at,
        health=condition.health,
        health_detail=condition.detail,
        left_out=condition.left_out,
    )
