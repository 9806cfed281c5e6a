"""How often a space is occupied at each hour of the week."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import Field

from occupancy.errors import ConflictError
from occupancy.estimator import predict
from occupancy.readings import DAY, MINUTE, SECOND
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.review.reduction import Steps, listed, mean_by_step, occupied_shares
from occupancy.spaces.service import Service
from occupancy.store.sensors import load_sensors, newest_time

_PERIOD, _EVERY = 56 * DAY, 5 * MINUTE


class UsualWeek(View):
    start: Timestamp
    end: Timestamp
    occupied: list[Steps] = Field(description="Shares of time: 7 days from Monday, of 24 hours each.")


def load_usual_week(service: Service, name: str) -> UsualWeek:
    """Over the eight weeks up to the newest reading."""
    with service.reading(name) as (connection, space):
        sensors = load_sensors(connection, space.id)
        end = newest_time(sensors)
        if space.active_version is None or end is None:
            raise ConflictError(f"The space {name!r} has no model of readings with times. Send some to POST /fit.")
        start = max(end - _PERIOD, min(s.first_at for s in sensors.values() if s.first_at is not None))
        served = ServedModel.load(connection, space, sensors, space.active_version)
        readings = served.history(connection, start, end)
    times, zone = np.arange(start, end + 1, _EVERY), ZoneInfo(space.timezone or "UTC")
    local = (datetime.fromtimestamp(at, zone) for at in (times // SECOND).tolist())
    hours = np.array([moment.weekday() * 24 + moment.hour for moment in local])
    occupied = occupied_shares(predict(served.model, served.inputs(readings), times))
    shares = mean_by_step(occupied, hours, 7 * 24).reshape(7, 24)
    return UsualWeek(start=start, end=end, occupied=[listed(day) for day in shares])
