"""Merged devices feed one sensor. A hub goes on calling the old one unavailable, which says nothing of the new one."""

from dataclasses import replace

import numpy as np

from occupancy.formats import MAX_SENSORS, Skip, Upload
from occupancy.readings.paging import one_by_one
from occupancy.readings.times import EARLIEST, LATEST

_MAX_NAMES = 4 * MAX_SENSORS  # former names count, and so do those of refused uploads
_NEVER = (LATEST, EARLIEST)


class Handovers:
    """Knows, by space, the times of the first and last value that this process has had under each name."""

    def __init__(self) -> None:
        self._heard: dict[str, dict[str, tuple[int, int]]] = {}

    def forget(self, space: str) -> None:
        self._heard.pop(space, None)

    def sift(self, space: str, renames: dict[str, str], upload: Upload) -> Upload:
        """Without the "unavailable" of devices that another has taken over from."""
        heard = self._heard.setdefault(space, {})
        if len(heard) > _MAX_NAMES:
            heard.clear()
        for name, series in one_by_one(upload.readings):
            if len(times := series.times[np.isfinite(series.values)]):
                first, last = heard.get(name, _NEVER)
                heard[name] = min(first, times.item(0)), max(last, times.item(-1))
        if not renames:
            return upload
        readings, skipped = {}, list(upload.skipped)
        for name, series in one_by_one(upload.readings):
            sensor, last = renames.get(name, name), heard.get(name, _NEVER)[1]
            names = (sensor, *(former for former, present in renames.items() if present == sensor))
            spans = (heard.get(other, _NEVER) for other in names)
            replaced_at = min((max(since, last + 1) for since, until in spans if until > last), default=LATEST)
            if count := int((series.times >= replaced_at).sum()):
                skipped.append(Skip("the device is unavailable, and another has taken over from it", count, name))
            if not count or count < len(series):
                readings[name] = series.take(series.times < replaced_at) if count else series
        return replace(upload, readings=readings, skipped=skipped)
