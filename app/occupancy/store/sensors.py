"""What is known of each sensor, apart from its readings."""

from collections import defaultdict
from dataclasses import dataclass, replace

from sqlalchemy import Connection, func, insert, select, update

from occupancy.readings.series import UnitSpans
from occupancy.store.tables import journal, sensors


@dataclass(frozen=True, slots=True)
class Sensor:
    """kind: the user's override, if any."""

    id: int
    space_id: int
    name: str
    device_class: str | None
    units: UnitSpans
    kind: str | None
    excluded: bool
    readings: int
    first_at: int | None
    last_at: int | None
    role: str | None = None

    @property
    def unit(self) -> str | None:
        return self.units[-1][1] if self.units else None


def load_sensors(connection: Connection, space_id: int) -> dict[str, Sensor]:
    """By name, in order of name. Counts and times include the journal."""
    return {sensor.name: sensor for sensor in _read(connection, space_id)}


def sensors_by_space(connection: Connection) -> dict[int, dict[str, Sensor]]:
    """`load_sensors` for every space, in two queries."""
    found: dict[int, dict[str, Sensor]] = defaultdict(dict)
    for sensor in _read(connection):
        found[sensor.space_id][sensor.name] = sensor
    return found


def _read(connection: Connection, space_id: int | None = None) -> list[Sensor]:
    recent = select(journal.c.sensor_id, func.count(), func.max(journal.c.at)).group_by(journal.c.sensor_id)
    listed = select(sensors)
    if space_id is not None:
        recent, listed = recent.where(journal.c.space_id == space_id), listed.where(sensors.c.space_id == space_id)
    tails = {id_: (count, last) for id_, count, last in connection.execute(recent)}
    found = []
    for row in connection.execute(listed):
        sensor = Sensor(*row)
        count, last_at = tails.get(sensor.id, (0, sensor.last_at))
        units = tuple((start, unit) for start, unit in sensor.units)
        found.append(replace(sensor, units=units, readings=sensor.readings + count, last_at=last_at))
    return sorted(found, key=lambda sensor: sensor.name)


def add_sensor(connection: Connection, space_id: int, name: str) -> Sensor:
    row = connection.execute(insert(sensors).values(space_id=space_id, name=name).returning(sensors)).mappings()
    return replace(Sensor(**row.one()), units=())


def update_sensor(connection: Connection, sensor_id: int, **columns: object) -> None:
    connection.execute(update(sensors).where(sensors.c.id == sensor_id).values(columns))


def newest_time(known: dict[str, Sensor]) -> int | None:
    return max((sensor.last_at for sensor in known.values() if sensor.last_at is not None), default=None)
