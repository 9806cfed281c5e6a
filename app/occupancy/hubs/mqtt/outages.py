"""What a will does to the sensors that it speaks for."""

from math import nan
from typing import NamedTuple

from occupancy.hubs.mqtt.held import Held
from occupancy.hubs.mqtt.wills import Will
from occupancy.readings import MINUTE, Readings, Series

_BRIEF = 5 * MINUTE


class _Outage(NamedTuple):
    will: Will
    start: int | None  # None if it began before we listened
    values: dict[str, float]  # those that it ended


class Outages:
    def __init__(self, held: Held) -> None:
        self._held = held
        self._open: dict[str, _Outage] = {}
        self._online_at: dict[str, int] = {}

    def covers(self, topic: str) -> bool:
        return any(outage.will.covers(topic) for outage in self._open.values())

    def follow(self, will: Will, sensors: list[str], at: int, *, retained: bool) -> Readings:
        """The readings that this will stands for."""
        values = self._end(will, at, retained) if will.online else self._begin(will, sensors, at, retained)
        return {name: Series.of([at], [value]) for name, value in values.items()}

    def _begin(self, will: Will, sensors: list[str], at: int, retained: bool) -> dict[str, float]:
        if will.may_sleep and at - self._online_at.get(will.topic, 0) < _BRIEF:
            return {}
        held = self._held
        ended = [name for name in sensors if held.is_known(name) and not (retained and name in held.merged)]
        values = {name: held.value(name) or 0 for name in ended}
        self._open.setdefault(will.topic, _Outage(will, None if retained else at, values))
        held.forget(ended)
        return dict.fromkeys(ended, nan)

    def _end(self, will: Will, at: int, retained: bool) -> dict[str, float]:
        """Many devices send only changes, so after a brief outage their last values hold again."""
        if will.may_sleep and not retained:
            self._online_at[will.topic] = at
        outage = self._open.pop(will.topic, None)
        if outage is None or outage.start is None or at - outage.start > _BRIEF:
            return {}
        resumed = {name: value for name, value in outage.values.items() if not self._held.is_known(name)}
        self._held.resume(resumed, outage.start)
        return resumed
