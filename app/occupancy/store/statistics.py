"""Counts for monitoring. None of them reads a stored reading."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from occupancy.store.homes import homes_of
from occupancy.store.spaces import list_spaces
from occupancy.store.tables import jobs, journal, sensors


@dataclass(frozen=True, slots=True)
class SpaceCensus:
    name: str
    active_version: int | None
    readings: int
    newest_at: int | None


def count_jobs(connection: Connection) -> dict[str, int]:
    return dict(connection.execute(select(jobs.c.status, func.count()).group_by(jobs.c.status)).all())


def oldest_queued_at(connection: Connection) -> int | None:
    at: int | None = connection.scalar(select(func.min(jobs.c.created_at)).where(jobs.c.status == "queued"))
    return at


def survey_spaces(connection: Connection) -> list[SpaceCensus]:
    folded = select(sensors.c.space_id, func.sum(sensors.c.readings), func.max(sensors.c.last_at))
    recent = select(journal.c.space_id, func.count(), func.max(journal.c.at))
    parts: dict[int, list[tuple[int, int | None]]] = {}
    for query in (folded.group_by(sensors.c.space_id), recent.group_by(journal.c.space_id)):
        for space_id, count, newest in connection.execute(query):
            parts.setdefault(space_id, []).append((int(count), newest))
    return [
        SpaceCensus(
            name,
            home.top.active_version,
            sum(count for count, _ in parts.get(id_, ())),
            max((newest for _, newest in parts.get(id_, ()) if newest is not None), default=None),
        )
        for name, home in homes_of(list_spaces(connection)).items()
        for id_ in [home.spaces[name].id]
    ]
