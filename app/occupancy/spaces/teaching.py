"""Labels, and the questions whose answers would teach the model most."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import Connection

from occupancy import model
from occupancy.errors import ConflictError, InvalidInputError, NotFoundError, TooLargeError
from occupancy.formats import Skip, Upload
from occupancy.readings import DAY, Labels, iso_time
from occupancy.readings.labels import TOO_LONG
from occupancy.spaces.fields import View
from occupancy.spaces.inference.served import ServedModel, known_to
from occupancy.spaces.label_views import TOO_FAR, LabelView, far_from_readings, view_labels
from occupancy.spaces.service import Service
from occupancy.store import label_removals
from occupancy.store import labels as stored
from occupancy.store.labels import Source
from occupancy.store.spaces import Space

MAX_LABELS = 200_000  # above one a minute for a whole training window


class Removal(View):
    id: int = Field(description="Deleting this removal puts the labels back exactly.")
    labels: int = Field(description="How many were removed, or had the period cut out of them.")


def add_labels(service: Service, name: str, labels: Labels) -> list[LabelView]:
    """All are stored, or none. They teach at the next training."""
    if (long := labels.too_long).any():
        raise InvalidInputError(f"The label from {_first_start(labels, long)} {TOO_LONG}. Check its years.")
    with service.changing(name) as (connection, space):
        if (far := far_from_readings(connection, space, labels)).any():
            raise InvalidInputError(
                f"Label {far.argmax() + 1}, at {_first_start(labels, far)}, is {TOO_FAR}, so it can teach nothing. "
                "Check its date and time zone, or upload the readings first."
            )
        return view_labels(connection, space, store_labels(connection, space, labels, "stated"))


def store_sheet(connection: Connection, space: Space, upload: Upload) -> Upload:
    """Store an upload's labels, and return it as it is to be reported. The space must be locked.

    As in any upload, a bad row is skipped. A label with no readings near it is kept, since they may come next.
    """
    labels, skipped, notes = upload.labels, upload.skipped, upload.notes
    if (long := labels.too_long).any():
        if long.all() and not upload.readings:
            raise InvalidInputError(f"Every label {TOO_LONG}. Check the years.")
        skipped = [*skipped, Skip(f"the label {TOO_LONG}", int(long.sum()), f"from {_first_start(labels, long)}")]
        labels = labels.take(~long)
    store_labels(connection, space, labels, "upload")
    if (far := far_from_readings(connection, space, labels)).any():
        notes = [
            *notes,
            f"Labels that are {TOO_FAR} teach nothing: {far.sum():,} here, the first at {_first_start(labels, far)}. "
            "Check their dates and the time zone, or upload those readings.",
        ]
    return replace(upload, labels=labels, skipped=skipped, notes=notes)


def remove_labels(service: Service, name: str, ids: Collection[int]) -> Removal:
    with service.changing(name) as (connection, space):
        found = [label for label in stored.list_labels(connection, space.id) if label.id in ids]
        return Removal(id=label_removals.remove_labels(connection, space.id, found), labels=len(found))


def cut_labels(service: Service, name: str, start: int, end: int) -> Removal:
    """What a longer label says of the time before and after the period stays."""
    if start > end:
        raise InvalidInputError("The period must not end before it starts.")
    with service.changing(name) as (connection, space):
        found = stored.list_labels(connection, space.id, stored.touching(start, end))
        return Removal(id=label_removals.remove_labels(connection, space.id, found, start, end), labels=len(found))


def restore_labels(service: Service, name: str, removal: int) -> None:
    with service.changing(name) as (connection, space):
        if not label_removals.restore_removal(connection, space.id, removal):
            raise NotFoundError(f"The space {name!r} has no removal {removal}. Its labels may be back already.")


def delete_label(service: Service, name: str, label_id: int) -> None:
    with service.changing(name) as (connection, space):
        if not stored.delete_label(connection, space.id, label_id):
            raise NotFoundError(f"The space {name!r} has no label {label_id}.")


def questions(service: Service, name: str, limit: int) -> list[int]:
    with service.reading(name) as (connection, space):
        served = ServedModel.load(connection, space)
        if served.number is None or (taught := served.model_for(name)) is None:
            raise ConflictError(
                f"The space {name!r} has no version to teach yet. Upload its history, or let it gather readings."
            )
        if (newest := max((s.last_at for s in served.heard if s.last_at is not None), default=None)) is None:
            return []
        history = served.history(connection, newest - service.settings.training_days * DAY, newest)
        labels = stored.load_labels(connection, space.id)
    return model.questions(taught, known_to(taught, history), served.key(name), labels, limit)


def store_labels(
    connection: Connection, space: Space, labels: Labels, source: Source, round_number: int | None = None
) -> list[stored.Label]:
    added = stored.add_labels(connection, space.id, labels, source, round_number) if len(labels) <= MAX_LABELS else None
    if added is None or stored.count_labels(connection, space.id) > MAX_LABELS:
        raise TooLargeError(
            f"A space can have {MAX_LABELS:,} labels. Join moments into periods with a start and an end, "
            "or upload the truth as a column beside the readings."
        )
    return added


def _first_start(labels: Labels, rows: NDArray[np.bool_]) -> str:
    return iso_time(int(labels.starts[rows.argmax()]))
