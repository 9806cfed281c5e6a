"""Labels, and the questions whose answers would teach the model most."""

import numpy as np
from sqlalchemy import Connection

from app import estimator
from app.errors import ConflictError, InvalidInputError, NotFoundError
from app.readings import DAY, HOUR, Labels, iso_time
from app.spaces.answering.served import ServedModel
from app.spaces.fields import Timestamp, View
from app.spaces.service import Service
from app.store import labels as stored
from app.store.readings import load_readings
from app.store.sensors import load_sensors, newest_time
from app.store.spaces import Space

# Sensors that report changes only can be silent for a night, and a label in that night is sound.
MAX_LABEL_DISTANCE = 12 * HOUR


class LabelView(View):
    id: int
    start: Timestamp
    end: Timestamp
    occupied: bool
    count: float | None
    created_at: Timestamp


def add_labels(service: Service, name: str, labels: Labels) -> list[LabelView]:
    """All are stored, or none. They teach at the next training."""
    with service.changing(name) as (connection, space):
        _require_readings_nearby(connection, space, labels)
        return [_view(label) for label in stored.add_labels(connection, space.id, labels)]


def list_labels(service: Service, name: str) -> list[LabelView]:
    with service.reading(name) as (connection, space):
        return [_view(label) for label in stored.list_labels(connection, space.id)]


def delete_label(service: Service, name: str, label_id: int) -> None:
    with service.changing(name) as (connection, space):
        if not stored.delete_label(connection, space.id, label_id):
            raise NotFoundError(f"The space {name!r} has no label {label_id}.")


def questions(service: Service, name: str, limit: int) -> list[int]:
    with service.reading(name) as (connection, space):
        if space.active_version is None:
            raise ConflictError(f"The space {name!r} has no model to teach yet. Send its history to POST /fit.")
        sensors = load_sensors(connection, space.id)
        served = ServedModel.load(connection, space, sensors, space.active_version)
        if (newest := newest_time(sensors)) is None:
            return []
        history = served.history(connection, newest - service.settings.training_days * DAY, newest)
        labels = stored.load_labels(connection, space.id)
    return estimator.questions(served.model, served.inputs(history), labels, limit)


def _require_readings_nearby(connection: Connection, space: Space, labels: Labels) -> None:
    starts, ends = labels.starts - MAX_LABEL_DISTANCE, labels.ends + MAX_LABEL_DISTANCE
    near = np.zeros(len(labels), dtype=bool)
    for sensor in load_sensors(connection, space.id).values():
        for series in load_readings(connection, [sensor], int(starts.min()), int(ends.max())).values():
            near |= np.searchsorted(series.times, starts) < np.searchsorted(series.times, ends, side="right")
        if near.all():
            return
    row = int(near.argmin())
    raise InvalidInputError(
        f"Label {row + 1}, at {iso_time(int(labels.starts[row]))}, is more than {MAX_LABEL_DISTANCE // HOUR} hours "
        "from any stored reading, so it can teach nothing. Check its date and time zone, or upload the readings first."
    )


def _view(label: stored.Label) -> LabelView:
    return LabelView(
        id=label.id,
        start=label.start_at,
        end=label.end_at,
        occupied=label.occupied,
        count=label.people,
        created_at=label.created_at,
    )
