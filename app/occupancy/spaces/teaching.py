"""Labels, and the questions whose answers would teach the model most."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from occupancy import model
from occupancy.errors import ConflictError, InvalidInputError, NotFoundError, TooLargeError
from occupancy.formats import Skip, Upload
from occupancy.readings import DAY, HOUR, Labels, iso_time
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.inference.served import ServedModel, known_to
from occupancy.spaces.service import Service
from occupancy.store import labels as stored
from occupancy.store.readings import load_periods
from occupancy.store.sensors import load_sensors
from occupancy.store.spaces import Space

# Sensors that report changes only can be silent for a night, and a label in that night is sound.
MAX_LABEL_DISTANCE = 12 * HOUR
MAX_LABEL_DAYS = 300  # under a year, so that a mistyped one is caught
MAX_LABELS = 200_000  # above one a minute for a whole training window

_TOO_LONG = f"lasts over {MAX_LABEL_DAYS} days"
_TOO_FAR = f"more than {MAX_LABEL_DISTANCE // HOUR} hours from any stored reading"


class LabelView(View):
    id: int
    start: Timestamp
    end: Timestamp
    occupied: bool
    count: float | None
    created_at: Timestamp


def add_labels(service: Service, name: str, labels: Labels) -> list[LabelView]:
    """All are stored, or none. They teach at the next training."""
    if (long := _too_long(labels)).any():
        raise InvalidInputError(f"The label from {_first_start(labels, long)} {_TOO_LONG}. Check its years.")
    with service.changing(name) as (connection, space):
        if (far := _far_from_readings(connection, space, labels)).any():
            raise InvalidInputError(
                f"Label {far.argmax() + 1}, at {_first_start(labels, far)}, is {_TOO_FAR}, so it can teach nothing. "
                "Check its date and time zone, or upload the readings first."
            )
        return [_view(label) for label in _store(connection, space, labels)]


def store_sheet(connection: Connection, space: Space, upload: Upload) -> Upload:
    """Store an upload's labels, and return it as it is to be reported. The space must be locked.

    As in any upload, a bad row is skipped. A label with no readings near it is kept, since they may come next.
    """
    labels, skipped, notes = upload.labels, upload.skipped, upload.notes
    if (long := _too_long(labels)).any():
        if long.all() and not upload.readings:
            raise InvalidInputError(f"Every label {_TOO_LONG}. Check the years.")
        skipped = [*skipped, Skip(f"the label {_TOO_LONG}", int(long.sum()), f"from {_first_start(labels, long)}")]
        labels = labels.take(~long)
    _store(connection, space, labels)
    if (far := _far_from_readings(connection, space, labels)).any():
        notes = [
            *notes,
            f"Labels that are {_TOO_FAR} teach nothing: {far.sum():,} here, the first at {_first_start(labels, far)}. "
            "Check their dates and the time zone, or upload those readings.",
        ]
    return replace(upload, labels=labels, skipped=skipped, notes=notes)


def list_labels(service: Service, name: str) -> list[LabelView]:
    with service.reading(name) as (connection, space):
        return [_view(label) for label in stored.list_labels(connection, space.id)]


def delete_label(service: Service, name: str, label_id: int) -> None:
    with service.changing(name) as (connection, space):
        if not stored.delete_label(connection, space.id, label_id):
            raise NotFoundError(f"The space {name!r} has no label {label_id}.")


def questions(service: Service, name: str, limit: int) -> list[int]:
    with service.reading(name) as (connection, space):
        served = ServedModel.load(connection, space)
        if served.number is None or (taught := served.model_for(name)) is None:
            raise ConflictError(f"The space {name!r} has no model to teach yet. Send its history to POST /fit.")
        if (newest := max((s.last_at for s in served.heard if s.last_at is not None), default=None)) is None:
            return []
        history = served.history(connection, newest - service.settings.training_days * DAY, newest)
        labels = stored.load_labels(connection, space.id)
    return model.questions(taught, known_to(taught, history), served.key(name), labels, limit)


def _store(connection: Connection, space: Space, labels: Labels) -> list[stored.Label]:
    added = stored.add_labels(connection, space.id, labels) if len(labels) <= MAX_LABELS else None
    if added is None or stored.count_labels(connection, space.id) > MAX_LABELS:
        raise TooLargeError(
            f"A space can have {MAX_LABELS:,} labels. Join moments into periods with start and end, "
            "or upload the truth as a column beside the readings, with label=COLUMN."
        )
    return added


def _too_long(labels: Labels) -> NDArray[np.bool_]:
    return labels.ends - labels.starts > MAX_LABEL_DAYS * DAY


def _far_from_readings(connection: Connection, space: Space, labels: Labels) -> NDArray[np.bool_]:
    starts, ends = labels.starts - MAX_LABEL_DISTANCE, labels.ends + MAX_LABEL_DISTANCE
    far = np.ones(len(labels), dtype=bool)
    for sensor in load_sensors(connection, space.id).values():
        for series in load_periods(connection, [sensor], starts[far], ends[far]).values():
            far &= np.searchsorted(series.times, starts) == np.searchsorted(series.times, ends, side="right")
    return far


def _first_start(labels: Labels, rows: NDArray[np.bool_]) -> str:
    return iso_time(int(labels.starts[rows.argmax()]))


def _view(label: stored.Label) -> LabelView:
    return LabelView(
        id=label.id,
        start=label.start_at,
        end=label.end_at,
        occupied=label.occupied,
        count=label.people,
        created_at=label.created_at,
    )
