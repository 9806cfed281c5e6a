"""What a space's sensors last said over MQTT, and which of those values cannot be trusted after a gap."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from occupancy.readings import MINUTE, Readings, Series, now
from occupancy.sensors.classify import stated_kind
from occupancy.sensors.kinds import CONTACTS, DETECTORS, Kind

# For these, the moment of a reading is itself evidence.
EVENTS = (*DETECTORS, *CONTACTS, Kind.SWITCH, Kind.MEDIA, Kind.UNKNOWN)
# A broker keeps no history. So after a gap, an "on" holds only this long unless its device says it again.
_DOUBT = 10 * MINUTE


class Held:
    """merged: sensors that share their history with another device, which may be the one that works."""

    def __init__(self, latest: Readings, merged: set[str]) -> None:
        self.merged = merged
        self.heard_at = min(now(), max((int(series.times[-1]) for series in latest.values()), default=0))
        self._latest = dict(latest)
        self._doubted: dict[str, int] = {}

    @property
    def has_doubts(self) -> bool:
        return bool(self._doubted)

    def value(self, name: str) -> float | None:
        return float(self._latest[name].values[-1]) if name in self._latest else None

    def is_known(self, name: str) -> bool:
        return (value := self.value(name)) is not None and not np.isnan(value)

    def update(self, readings: Readings) -> None:
        self._latest.update(readings)

    def confirm(self, names: Iterable[str]) -> None:
        for name in names:
            self._doubted.pop(name, None)

    def forget(self, names: Iterable[str]) -> None:
        """After this, a value that is the same as before is news."""
        for name in names:
            self._doubted.pop(name, None)
            self._set(name, np.nan)

    def resume(self, values: dict[str, float], gap_start: int) -> None:
        for name, value in values.items():
            self._set(name, value)
        self.doubt(values, gap_start)

    def doubt(self, names: Iterable[str], gap_start: int) -> None:
        """Those that are on may have gone off unheard."""
        for name in names:
            if self.value(name) == 1 and stated_kind(name, self._latest[name]) in EVENTS:
                self._doubted.setdefault(name, gap_start + _DOUBT)

    def overdue(self) -> dict[str, int]:
        """The doubted sensors that have not been heard in time, with the moment when that ran out."""
        return {name: until for name, until in self._doubted.copy().items() if until <= now()}

    def _set(self, name: str, value: float) -> None:
        """Its unit and its device class stay."""
        last = self._latest.get(name) or Series.of([0], [0])
        self._latest[name] = replace(last, times=last.times[-1:], values=np.array([value], float))
