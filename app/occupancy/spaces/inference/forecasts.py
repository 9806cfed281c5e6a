"""The chance that a space will be occupied in the hours to come."""

from functools import partial

import numpy as np

from occupancy.model import Forecast
from occupancy.model.forecast import check_horizon
from occupancy.readings import MINUTE, iso_time
from occupancy.spaces.inference.live_home import LiveHome
from occupancy.spaces.inference.predictions import NO_MODEL, Row, ask, wrong_clock
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.inference.tracking import HomeTracker
from occupancy.spaces.service import Service


def forecast(service: Service, name: str, at: int | None = None, hours: float = 4, step: int = 60) -> Row:
    """From the readings up to `at`, which by default is now. step: in minutes."""
    check_horizon(hours, step)
    return ask(service, name, at, None, partial(_forecast, name, hours, step, at is None))


def _forecast(
    name: str, hours: float, step: int, is_now: bool, home: LiveHome, served: ServedModel, all_: HomeTracker, at: int
) -> Row:
    tracker = all_.of(name)
    reason = NO_MODEL if tracker is None else wrong_clock(home) if is_now else None
    if tracker and not reason:
        ahead = tracker.forecast(served.key(name), at, hours, step)
        if np.isnan(ahead.probability).all():
            reason = tracker.predict(served.key(name), at)["reason"]
    else:
        times = at + step * MINUTE * np.arange(1, int(hours * 60) // step + 1)
        ahead = Forecast(times, np.full(len(times), np.nan), None, None)
    return {
        "space": name,
        "at": iso_time(at),
        **ahead.row(),
        "model_version": served.version_for(name),
        "reason": reason,
    }
