"""From a home's readings to the signals that the filter steps through."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from occupancy.features.extraction import NO_READINGS
from occupancy.model.controls import Controls, SensorRole
from occupancy.model.hyperparameters import Hyperparameters
from occupancy.model.layout import Flags, Layout
from occupancy.model.signals import AGAIN, Signal, Snapshot, prolonged, pulses
from occupancy.readings import MINUTE, SECOND, Readings, Series, Times, Values
from occupancy.sensors.channels import Channel
from occupancy.sensors.kinds import CONTACTS, Kind

HomeReadings = dict[str, Readings]
_FRESH_START = 10 * MINUTE  # a sensor that only starts occupancy counts again after this long a silence


@dataclass(frozen=True)
class Wiring:
    """The rows of the table of signals: detectors, the positions of room doors, phones, masks, and last the feed."""

    layout: Layout
    settings: Hyperparameters
    controls: Mapping[str, Controls]

    def role(self, channel: Channel) -> SensorRole | None:
        controls = self.controls.get(channel.space)
        return controls.roles.get(channel.sensor) if controls else None

    @cached_property
    def masks(self) -> list[Channel]:
        """A vacuum, and whatever a user has named as a mask, even if the model has no other use for it."""
        known = {(channel.space, channel.sensor): channel for channel in self.layout.channels}
        named = [
            known.get((key, sensor)) or Channel(key, sensor, key, Kind.SWITCH, False)
            for key, controls in self.controls.items()
            for sensor, role in controls.roles.items()
            if role is SensorRole.MASK and key in self.layout.parents
        ]
        return [*(channel for channel in self.layout.channels if channel.kind is Kind.VACUUM), *named]

    @cached_property
    def channels(self) -> list[Channel]:
        """For each row but the last."""
        layout = self.layout
        doors = [layout.detectors[index] for index in np.flatnonzero(layout.room_doors)]
        return [*layout.detectors, *doors, *layout.phones, *self.masks]

    @cached_property
    def sections(self) -> list[slice]:
        layout = self.layout
        ends = np.cumsum([0, len(layout.detectors), layout.room_doors.sum(), len(layout.phones), len(self.masks)])
        return [slice(start, end) for start, end in zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True)]

    @cached_property
    def tells_of(self) -> Flags:
        """(rows, spaces): the detectors and phones that tell of each space itself."""
        layout = self.layout
        # In a lone room whose detectors have failed, an idle contact is no sign that it is empty.
        silent = layout.handled & (not layout.whole and not layout.handled.all())
        tells = np.zeros((len(self.channels) + 1, len(layout.keys)), dtype=bool)
        for row in [*np.flatnonzero(~silent).tolist(), *range(self.sections[2].start, self.sections[2].stop)]:
            tells[row, layout.keys.index(self.channels[row].room)] = True
        return tells

    @cached_property
    def stored_in(self) -> dict[str, dict[str, int]]:
        """By space and sensor, a row that is known whenever the sensor is."""
        rows = list(enumerate(self.channels))
        return {key: {channel.sensor: row for row, channel in rows if channel.space == key} for key in self.layout.keys}

    @cached_property
    def masked_by(self) -> Flags:
        """(masks, detectors). A vacuum roams the home, and any other mask covers the space that has it."""
        reach = [self.layout.keys if m.kind is Kind.VACUUM else self.layout.within(m.space) for m in self.masks]
        sees = self.layout.of_kind(Kind.MOTION, Kind.PRESENCE)
        rooms = [channel.room for channel in self.layout.detectors]
        covered = np.array([[room in keys for room in rooms] for keys in reach], dtype=bool)
        return np.asarray(covered.reshape(len(reach), len(sees)) & sees)

    @cached_property
    def holds(self) -> Times:
        """(detectors,) how long each stays on after the last sign of someone."""
        return np.array([channel.hold + self._debounce(channel) for channel in self.layout.detectors], dtype=np.int64)

    @cached_property
    def sticky(self) -> Flags:
        return np.isin(np.arange(len(self.layout.detectors)), self.layout.sticky)

    @cached_property
    def patience(self) -> Values:
        """(detectors,) the time on after which a further second counts half."""
        return np.where(self.sticky, self.settings.sticky_patience, self.settings.patience) * SECOND

    @cached_property
    def starts(self) -> Flags:
        """(detectors,) those that may turn a room on."""
        return np.array([self.role(channel) is not SensorRole.HOLD for channel in self.layout.detectors], dtype=bool)

    def signal(self, row: int, series: Series, alive: Series) -> Signal:
        """series: that channel's, cleaned. alive: the feed's."""
        channel, role = self.channels[row], self.role(self.channels[row])
        if not channel.binary:
            series = Series(series.times, np.sign(np.maximum(series.values, 0)))
        if row >= len(self.layout.detectors) or not len(series):
            return Signal.of(series.known() if channel.kind is Kind.DOOR else series)
        if role is SensorRole.MASK:
            return Signal.of(NO_READINGS)
        if channel.kind in CONTACTS:
            series = pulses(series, self._debounce(channel), alive.times[2::2])
        else:
            series = prolonged(_seen_to_come_on(series) if self.sticky[row] else series, self._debounce(channel))
        return Signal.of(_first_of_each(series) if role is SensorRole.START else series)

    def detectors(self, snapshot: Snapshot) -> Snapshot:
        """Their rows, unknown where they are masked or the feed is down."""
        own = snapshot.rows(self.sections[0])
        deaf = snapshot.values[:, -1:] == 0
        if self.masks:
            deaf = deaf | ((snapshot.values[:, self.sections[3]] == 1) @ self.masked_by)
        return own._replace(values=np.where(deaf, np.nan, own.values))

    def _debounce(self, channel: Channel) -> int:
        """Motion sensors have a hold of their own."""
        return int(self.settings.debounce * SECOND) * (channel.kind is not Kind.MOTION)


def _first_of_each(series: Series) -> Series:
    """The first of each run of spells is on. The others light the room while they last, and do not prolong it."""
    signal = Signal.of(series)
    repeated = (signal.values == 1) & (signal.times - signal.fell < _FRESH_START)
    return Series(signal.times, np.where(repeated, AGAIN, signal.values)).take(slice(1, None))


def _seen_to_come_on(series: Series) -> Series:
    """Of a detector that sticks, an "on" that it was simply found in says nothing."""
    found_on = (series.values == 1) & np.isnan(np.append(np.nan, series.values[:-1]))
    return Series(series.times, np.where(found_on, np.nan, series.values))
