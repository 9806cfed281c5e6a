"""A space's sensors side by side: which of them can be relied on, and which belong to one device."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from occupancy.readings import SECOND, Readings, Series
from occupancy.sensors.classify import device_name, is_vouched_for
from occupancy.sensors.judging.behaviour import Behaviour
from occupancy.sensors.judging.verdict import SpaceSensors, Verdict
from occupancy.sensors.kinds import DETECTORS, Kind, family_of
from occupancy.sensors.names import own_name
from occupancy.sensors.words import is_word


class Room:
    """alone: the verdict on each sensor by itself. sure: the detectors that the others are compared with."""

    def __init__(self, space: SpaceSensors, readings: Readings, alone: dict[str, Verdict], timezone: str) -> None:
        self.name, self.chosen, self.timezone = space.name, space.kinds, timezone
        self.readings, self.alone = readings, dict(alone)
        for name, verdict in alone.items():
            if verdict.coding and verdict.coding.events and not self.is_vouched_for(name) and self._is_sent_along(name):
                self.alone[name] = replace(verdict, coding=replace(verdict.coding, events=False))
        self.end = max((int(series.times[-1]) for series in readings.values() if len(series)), default=0)
        self.states = {name: verdict.read(readings[name]) for name, verdict in self.alone.items() if verdict.coding}
        self.behaviours = {name: Behaviour.of(states, self.end) for name, states in self.states.items()}
        self.sure = [name for name in self.of_kinds(DETECTORS) if name in self.states and self._is_sure(name)]

    def of_kinds(self, kinds: Collection[Kind]) -> list[str]:
        return [name for name, verdict in self.alone.items() if verdict.kind in kinds]

    def witnesses(self, name: str) -> list[Series]:
        return [self.states[other] for other in self.sure if other != name]

    def is_vouched_for(self, name: str) -> bool:
        return name in self.chosen or is_vouched_for(name, self.readings[name], self.alone[name].kind)

    def is_plain(self, name: str) -> bool:
        """It says on and off outright, and counts nothing."""
        values = self.readings[name].known().values
        return bool(len(np.unique(values)) <= 2 or is_word(values).any() or name.startswith("event."))

    def main_sensor(self, name: str) -> str | None:
        """The one of its kind whose name this one's begins with, as the names of one device's entities do."""
        kind, own = self.alone[name].kind, own_name(name)
        device = device_name(name, kind)
        for other in self.of_kinds(family_of(kind)):
            if other == name or (other in self.states) != (kind is not Kind.CO2):
                continue
            theirs = own_name(other)
            # One word, as in `motion_hall` and `motion_den`, is no device's name.
            shared = device.count("_") > 2 and theirs.startswith(device) and self.is_vouched_for(other)
            if shared or (own.startswith(theirs) and (own != theirs or name not in self.states)):
                return other
        return None

    def _is_sent_along(self, name: str) -> bool:
        """With another sensor's readings, as a device repeats all its settings in every message. That is no event."""
        seconds = self.readings[name].times // SECOND
        others = (series.times // SECOND for other, series in self.readings.items() if other != name)
        return any(np.isin(seconds, theirs).mean() > 0.5 for theirs in others)

    def _is_sure(self, name: str) -> bool:
        trusted = self.is_vouched_for(name) and self.is_plain(name) and not self.behaviours[name].rests_on
        return trusted or name in self.chosen
