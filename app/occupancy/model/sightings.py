"""What the on/off sensors show of each space at a moment, apart from any inference."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from occupancy.model.inputs import Wiring
from occupancy.model.layout import Flags
from occupancy.model.signals import AGAIN, NEVER, Snapshot
from occupancy.readings import Times
from occupancy.readings.times import LATEST
from occupancy.sensors.kinds import Kind


class Sightings(NamedTuple):
    """(n, spaces). active: when a detector was last on. started: the same, of those that may turn a room on.

    detected: one is on, and is to be believed. heard: any has a value.
    """

    active: Times
    started: Times
    detected: Flags
    heard: Flags


@dataclass(frozen=True)
class Lookout:
    wiring: Wiring

    def __call__(self, detectors: Snapshot, times: Times) -> Sightings:
        last_on = detectors.last_on(times)
        active = _latest(last_on, self.members)
        started = active if self.wiring.starts.all() else _latest(last_on, self.members & self.wiring.starts)
        return Sightings(
            active, started, self._detected(detectors, times), np.isfinite(detectors.values) @ self.members.T
        )

    @cached_property
    def members(self) -> Flags:
        """(spaces, detectors)"""
        return self.wiring.layout.covers[:, self.wiring.layout.detector_places]

    def _detected(self, detectors: Snapshot, times: Times) -> Flags:
        """A detector that is on is believed, whatever the labels, until an outside door is used. A radar is even then.

        One with a hold also gives way to a later one elsewhere. One that is known to stick is believed only briefly.
        """
        wiring, layout = self.wiring, self.wiring.layout
        on = (detectors.values >= 1) & ~layout.handled
        if not on.any():
            return np.zeros((len(on), len(layout.keys)), dtype=bool)
        again = detectors.values == AGAIN
        on &= again | self._radars | (detectors.rose >= _latest(detectors.rose, self._outside_doors[None]))
        on &= ~wiring.sticky | (times[:, None] - detectors.rose <= wiring.holds + wiring.patience)
        inside = _latest(
            np.where(on, np.where(again | self._without_hold, LATEST, detectors.rose), NEVER), self.members
        )
        return (inside > NEVER) & (inside >= _latest(detectors.rose, ~self.members))

    @cached_property
    def _radars(self) -> Flags:
        return self.wiring.layout.of_kind(Kind.PRESENCE)

    @cached_property
    def _without_hold(self) -> Flags:
        return self.wiring.layout.of_kind(Kind.PRESENCE, Kind.PRESSURE_MAT)

    @cached_property
    def _outside_doors(self) -> Flags:
        return self.wiring.layout.of_kind(Kind.OUTSIDE_DOOR) & self.wiring.layout.whole


def _latest(moments: Times, members: Flags) -> Times:
    """From (n, detectors) to (n, sets), for sets given as (sets, detectors)."""
    latest = np.empty((len(moments), len(members)), dtype=np.int64)
    for column, own in enumerate(members):
        np.maximum.reduce(moments[:, own], axis=1, out=latest[:, column], initial=NEVER)
    return latest
