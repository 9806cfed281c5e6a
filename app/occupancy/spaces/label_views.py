"""Labels as people see them: where each came from, and whether it will teach."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import Connection

from occupancy.preparation.columns import LABEL, labels_from
from occupancy.readings import HOUR, Labels, Series, now
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.service import Service
from occupancy.store import labels as stored
from occupancy.store.homes import load_home, top_of
from occupancy.store.labels import Label, Source
from occupancy.store.readings import load_periods, load_readings
from occupancy.store.sensors import load_sensors
from occupancy.store.spaces import Space

# Sensors that report changes only can be silent for a night, and a label in that night is sound.
MAX_LABEL_DISTANCE = 12 * HOUR
TOO_FAR = f"more than {MAX_LABEL_DISTANCE // HOUR} hours from any stored reading"
MAX_COLUMN_LABELS = 2000


class LabelView(View):
    id: int
    start: Timestamp
    end: Timestamp
    occupied: bool
    count: float | None
    created_at: Timestamp
    source: Source
    round: int | None
    teaches: bool = Field(description="Whether the answers will learn from it, as things stand.")
    why_not: str | None


class ColumnLabel(View):
    """A spell in which an uploaded column of truth says the same."""

    column: str
    start: Timestamp
    end: Timestamp
    occupied: bool
    count: float | None


class AllLabels(View):
    labels: list[LabelView]
    column_labels: list[ColumnLabel]


def list_labels(service: Service, name: str, start: int, end: int) -> AllLabels:
    with service.reading(name) as (connection, space):
        views = view_labels(connection, space, stored.list_labels(connection, space.id, stored.touching(start, end)))
        columns = _label_columns(connection, space, start, end)
    spells = [spell for column, series in columns.items() for spell in _spells(column, series) if spell.end >= start]
    return AllLabels(labels=views, column_labels=sorted(spells, key=lambda spell: spell.start)[-MAX_COLUMN_LABELS:])


def _label_columns(connection: Connection, space: Space, start: int, end: int) -> dict[str, Series]:
    columns = [s for s in load_sensors(connection, space.id).values() if s.device_class == LABEL and not s.excluded]
    return load_readings(connection, columns, start, end)


def load_column_labels(connection: Connection, space: Space, start: int, end: int) -> Labels:
    return reduce(
        Labels.followed_by, map(labels_from, _label_columns(connection, space, start, end).values()), Labels.of()
    )


def load_truth(connection: Connection, space: Space, start: int, end: int) -> Labels:
    """The labels of uploaded columns, then the stated ones."""
    stated = stored.load_labels(connection, space.id, stored.touching(start, end))
    return load_column_labels(connection, space, start, end).followed_by(stated)


def view_labels(connection: Connection, space: Space, labels: Sequence[Label]) -> list[LabelView]:
    at, waiting = now(), "Its round of questions is not finished."
    return [
        LabelView(
            id=label.id,
            start=label.start_at,
            end=label.end_at,
            occupied=label.occupied,
            count=label.people,
            created_at=label.created_at,
            source=label.source,
            round=label.round,
            teaches=why_not is None,
            why_not=why_not,
        )
        for label, obstacle in zip(labels, obstacles(connection, space, stored.as_columns(labels)), strict=True)
        for why_not in [obstacle or (waiting if label.round and label.teaches_from > at else None)]
    ]


def obstacles(connection: Connection, space: Space, labels: Labels) -> list[str | None]:
    """For each label, why the answers would not learn from it."""
    top, reasons = top_of(connection, space), np.full(len(labels), None, dtype=object)
    if top.pinned:
        reasons[:] = f"Version {top.active_version} is pinned, so nothing new is learnt until it is unpinned."
    elif top.rejected_version is not None:
        reasons[:] = f"You went back to version {top.active_version}, so nothing new is learnt until updates resume."
    reasons[far_from_readings(connection, space, labels)] = f"It is {TOO_FAR}."
    for period in stored.list_exclusions(connection, space.id):
        reasons[(period.start_at <= labels.starts) & (labels.ends <= period.end_at)] = "It lies in an excluded period."
    return list(reasons)


def far_from_readings(connection: Connection, space: Space, labels: Labels) -> NDArray[np.bool_]:
    """From those of its whole home, since every room's sensors speak of the others."""
    starts, ends = labels.starts - MAX_LABEL_DISTANCE, labels.ends + MAX_LABEL_DISTANCE
    far = np.ones(len(labels), dtype=bool)
    for member in load_home(connection, space).spaces.values():
        for sensor in load_sensors(connection, member.id).values() if far.any() else ():
            for series in load_periods(connection, [sensor], starts[far], ends[far]).values():
                far &= np.searchsorted(series.times, starts) == np.searchsorted(series.times, ends, side="right")
    return far


def _spells(column: str, series: Series) -> list[ColumnLabel]:
    cells = labels_from(series)
    said = np.where(np.isnan(cells.counts), cells.occupied, cells.counts)
    breaks = (said[1:] != said[:-1]) | (cells.starts[1:] - cells.ends[:-1] > HOUR)
    firsts = np.flatnonzero(np.append(True, breaks))[: len(cells)][-MAX_COLUMN_LABELS:]
    return [
        ColumnLabel(
            column=column,
            start=cells.starts.item(first),
            end=cells.ends.item(following - 1),
            occupied=cells.occupied.item(first),
            count=None if np.isnan(cells.counts[first]) else cells.counts.item(first),
        )
        for first, following in zip(firsts.tolist(), [*firsts[1:].tolist(), len(cells)], strict=False)
    ]
