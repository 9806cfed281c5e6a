"""Take readings away. The space must be locked."""

from sqlalchemy import Connection, delete, select

from occupancy.readings.times import LATEST
from occupancy.store.chunks import merge_into_chunks, read_chunks
from occupancy.store.packing import unpack_readings
from occupancy.store.readings import add_readings
from occupancy.store.sensors import Sensor, update_sensor
from occupancy.store.tables import chunks, sensors, vectors


def delete_sensor(connection: Connection, sensor: Sensor) -> None:
    add_readings(connection, sensor.space_id, {})  # empties the journal, which no foreign key would clean
    connection.execute(delete(sensors).where(sensors.c.id == sensor.id))


def delete_vectors(connection: Connection, space_id: int) -> None:
    connection.execute(delete(vectors).where(vectors.c.space_id == space_id))


def has_expired_readings(connection: Connection, sensor: Sensor, cutoff: int) -> bool:
    """The reading that still holds at `cutoff` has not expired."""
    if sensor.first_at is None or sensor.first_at >= cutoff:
        return False
    oldest = select(chunks.c.data).where(chunks.c.sensor_id == sensor.id).order_by(chunks.c.first_at).limit(2)
    return sum(int((unpack_readings(data)[0] <= cutoff).sum()) for data in connection.scalars(oldest)) > 1


def delete_expired_readings(connection: Connection, sensor: Sensor, cutoff: int) -> None:
    """The journal must have been folded into the chunks."""
    edge = read_chunks(connection, sensor.id, cutoff, cutoff)
    if not len(edge):
        return
    kept = edge.between(cutoff, LATEST)
    old = (chunks.c.sensor_id == sensor.id) & (chunks.c.first_at <= cutoff)
    removed = sum(len(unpack_readings(data)[0]) for data in connection.scalars(select(chunks.c.data).where(old)))
    connection.execute(delete(chunks).where(old))
    merge_into_chunks(connection, sensor.id, kept)
    update_sensor(connection, sensor.id, readings=sensor.readings - removed + len(kept), first_at=int(kept.times[0]))
