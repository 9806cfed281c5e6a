"""How often a space is occupied at each hour of the week."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import Field

from occupancy.errors import ConflictError
from occupancy.readings import DAY, MINUTE, SECOND
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.review.reduction import Steps, listed, mean_by_step, shares_of
from occupancy.spaces.service import Service
from occupancy.store.labels import list_exclusions

_PERIOD, _EVERY = 56 * DAY, 5 * MINUTE


class UsualWeek(View):
    start: Timestamp
    end: Timestamp
    occupied: list[Steps] = Field(description="Shares of time: 7 days from Monday, of 24 hours each.")


def load_usual_week(service: Service, name: str) -> UsualWeek:
    """Over the eight weeks up to the home's newest reading, without the excluded periods."""
    with service.reading(name) as (connection, space):
        served = ServedModel.load(connection, space)
        spans = [(s.first_at, s.last_at) for s in served.heard if s.first_at is not None and s.last_at is not None]
        if served.model_for(name) is None or not spans:
            raise ConflictError(f"The space {name!r} has no model of readings with times yet.")
        end = max(last for _, last in spans)
        start = max(end - _PERIOD, min(first for first, _ in spans))
        readings = served.history(connection, start, end)
        times, zone = np.arange(start, end + 1, _EVERY), ZoneInfo(space.timezone or "UTC")
        counts = np.ones(len(times), dtype=bool)
        for holder in (name, *served.home.ancestors(name)):
            for period in list_exclusions(connection, served.home.spaces[holder].id):
                counts &= (times < period.start_at) | (times > period.end_at)
    local = (datetime.fromtimestamp(at, zone) for at in (times // SECOND).tolist())
    hours = np.array([moment.weekday() * 24 + moment.hour for moment in local])
    occupied = np.where(counts, shares_of(served.predict(readings, times, [name])[name].occupied), np.nan)
    shares = mean_by_step(occupied, hours, 7 * 24).reshape(7, 24)
    return UsualWeek(start=start, end=end, occupied=[listed(day) for day in shares])
