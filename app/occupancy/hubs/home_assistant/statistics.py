"""Long-term statistics: the hourly means that Home Assistant keeps of numbers after its recorder has dropped them."""

import asyncio
from typing import Any

from occupancy.hubs.home_assistant.session import Session
from occupancy.readings import HOUR, Series, iso_time, now
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.linking.latest import first_times
from occupancy.spaces.service import Service


async def copy_statistics(service: Service, session: Session, space: str, entities: list[str], start: int) -> None:
    """Only the hours before each sensor's first stored reading, so that means never lie among measurements."""
    first = await asyncio.to_thread(first_times, service, space)
    wanted = [entity for entity in entities if entity.startswith("sensor.") and first.get(entity, now()) > start + HOUR]
    if not wanted:
        return
    # They come in the unit that the entity shows now, which its stored readings have too.
    found = await session.call(
        "recorder/statistics_during_period",
        statistic_ids=wanted,
        start_time=iso_time(start),
        period="hour",
        types=["mean", "state"],
    )
    readings = {entity: _series(hours, first.get(entity, now())) for entity, hours in found.items()}
    if readings := {entity: series for entity, series in readings.items() if len(series)}:
        await asyncio.to_thread(record_readings, service, space, readings, create=False)


def _series(hours: list[dict[str, Any]], before: int) -> Series:
    """A mean stands at the middle of its hour. A meter has none, but its reading at the end."""
    points = [
        (hour["end"] - 1, hour.get("state")) if hour.get("mean") is None else (hour["start"] + HOUR // 2, hour["mean"])
        for hour in hours
        if hour["end"] <= before
    ]
    known = {at: value for at, value in points if value is not None}
    return Series.of(list(known), list(known.values()))
