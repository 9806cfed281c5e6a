"""A home's readings as one model reads them. What is worked out from them is kept until a new reading changes it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from occupancy.features.extraction import DETECTED, NO_READINGS, Context, FeatureSet
from occupancy.features.grid import LOOKBACK, TICK, covered
from occupancy.features.quality import LEARNING
from occupancy.model.controls import Controls
from occupancy.model.decision import Decider
from occupancy.model.inputs import HomeReadings, Wiring
from occupancy.model.layout import TOP, Flags
from occupancy.model.model import Model
from occupancy.model.odds import logit
from occupancy.model.room import Observation
from occupancy.model.sightings import Lookout
from occupancy.model.signals import Signal, Signals, Snapshot
from occupancy.model.situation import Assessor
from occupancy.model.steps import pieces_of
from occupancy.model.summary import Summariser
from occupancy.readings import HOUR, MINUTE, Readings, Series, Times, Values
from occupancy.readings.times import LATEST
from occupancy.sensors.channels import Channel
from occupancy.sensors.outages import feed_alive

_BLOCK = 4096  # ticks. Each needs those of the hours before it, which for sparse rows are many more.
_UNATTENDED_TICKS = 15
_ACTIVE, _FAINT = 0.5, 0.25
_SHORTEST_SILENCE = 15 * MINUTE  # after which a feed can count as dead


class History:
    """Not thread-safe."""

    def __init__(self, model: Model, readings: HomeReadings, controls: Mapping[str, Controls] | None = None) -> None:
        self.model = model
        self.wiring = Wiring(model.layout, model.settings, controls or {})
        rooms = [model.rooms.get(key) for key in model.keys]
        gains = [room.calibration.gain if room and room.calibration else 1 for room in rooms]
        measured = [bool(room and room.named and not room.detected and len(rooms) > 1) for room in rooms]
        learning = [key != TOP and LEARNING in model.flags(key) for key in model.keys]
        knows_habits = model.layout.whole and model.window is not None and np.ptp(model.window) > LOOKBACK
        habits = logit(model.forecasters[TOP].usual) if knows_habits else None
        self.lookout = Lookout(self.wiring)
        self.assessor = Assessor(self.lookout, np.array(learning), habits)
        self.decider = Decider(self.wiring, np.array(gains), np.array(measured))
        self.sensor_rows = {key: self._sensor_rows(key) for key in model.keys}
        self.summariser = Summariser(model.layout)
        self.readings = {key: dict(readings.get(key, {})) for key in model.keys}
        self._alive: Series | None = None
        self._alive_until = LATEST
        self._cleaned: dict[tuple[str, str], dict[Channel, Series]] = {}
        self._numbers: dict[str, Readings] = {}
        self._not_plain: dict[str, set[str]] = {}
        self._rows: dict[int, Signal] = {}
        self._signals: Signals | None = None
        self._seen: tuple[Signals, bytes, tuple[Snapshot, Snapshot]] | None = None
        self._contexts: dict[str, tuple[Times, Context]] = {}

    def add(self, key: str, readings: Readings) -> bool:
        """In any order. A reading with the time of an earlier one replaces it. Returns whether `signals` may differ."""
        for name, series in readings.items():
            if not len(series):
                continue
            whole = self.readings[key].get(name, NO_READINGS).merged(series)
            self.readings[key][name] = recent = _recent(whole)
            numbers = {c: done for c, done in self._cleaned.get((key, name), {}).items() if not c.binary}
            self._forget(key, name, series)
            if recent is whole:
                since = series.times.item(0)
                self._cleaned[key, name] = {c: c.clean_further(done, whole, since) for c, done in numbers.items()}
        return self._signals is None

    def bring_up_to(self, at: int) -> None:
        """Call after `add`. Working out when the feed was alive is slow, so it waits until it could have changed."""
        if at >= self._alive_until:
            self._alive, self._alive_until, self._signals = None, LATEST, None
            self._cleaned, self._rows = {}, {}

    def fork(self) -> "History":
        """A copy, to which readings can be added that this one will not have."""
        other = object.__new__(History)
        vars(other).update(
            {name: value.copy() if isinstance(value, dict) else value for name, value in vars(self).items()}
        )
        other._cleaned = {sensor: known.copy() for sensor, known in self._cleaned.items()}
        other.readings = {key: own.copy() for key, own in self.readings.items()}
        return other

    @property
    def signals(self) -> Signals:
        if self._signals is None:
            for row, channel in enumerate(self.wiring.channels):
                if row not in self._rows:
                    self._rows[row] = self.wiring.signal(row, self.cleaned(channel), self.alive)
            self._signals = Signals.of([*(self._rows[row] for row in range(len(self._rows))), Signal.of(self.alive)])
        return self._signals

    @property
    def alive(self) -> Series:
        if self._alive is None:
            self._alive = feed_alive(self.readings.values())
        return self._alive

    def is_alive(self, at: int) -> bool:
        return bool(self.alive.times.searchsorted(at, side="right") % 2)

    def cleaned(self, channel: Channel) -> Series:
        known = self._cleaned.setdefault((channel.space, channel.sensor), {})
        if channel not in known:
            known[channel] = channel.clean(self.readings[channel.space].get(channel.sensor, NO_READINGS), self.alive)
        return known[channel]

    def numbers(self, key: str) -> Readings:
        if key not in self._numbers:
            self._numbers[key] = {c.sensor: self.cleaned(c) for c in self.model.numeric if c.space == key}
        return self._numbers[key]

    def not_plain(self, key: str) -> set[str]:
        """The sensors that the filter reads, and the numeric ones whose next reading may be scaled."""
        if key not in self._not_plain:
            own = [(c, self.readings[key].get(c.sensor, NO_READINGS)) for c in self.model.numeric if c.space == key]
            scaled = {channel.sensor for channel, series in own if np.any(channel.scale.factors(series) != 1)}
            self._not_plain[key] = scaled | self.wiring.stored_in[key].keys()
        return self._not_plain[key]

    def observe(self, key: str, times: Times) -> Observation:
        room = self.model.rooms[key]
        return room.observe(*self.features(key, room.feature_set, times), self.model.layout.clock.slots(times))

    def features(self, key: str, feature_set: FeatureSet, times: Times) -> tuple[Values, Values]:
        """The values of a room's numeric sensors, and its features."""
        values = feature_set.values(self.numbers(key), times)
        return values, feature_set.features(values, *self.setting(key, feature_set, times))

    def setting(self, key: str, feature_set: FeatureSet, times: Times) -> tuple[Context, Values]:
        """All that a room's features depend on, but for the present values of its numeric sensors."""
        return self._context(key, feature_set, times // TICK), self._silences(key, feature_set, times)

    def snapshots(self, times: Times) -> tuple[Snapshot, Snapshot]:
        """Of all signals, and of the detectors as they are heard. Every room asks for the same, so the last is kept."""
        signals, asked = self.signals, times.tobytes()
        if self._seen is None or self._seen[0] is not signals or self._seen[1] != asked:
            self._seen = signals, asked, (snapshot := signals.at(times), self.wiring.detectors(snapshot))
        return self._seen[2]

    def known(self, times: Times) -> Flags:
        """(n, rows of signals): whether each has a value."""
        known = np.empty((len(times), len(self.signals.offsets)), dtype=bool)
        for rows in pieces_of(*known.shape):
            known[rows] = np.isfinite(self.snapshots(times[rows])[0].values)
        return known

    def _sensor_rows(self, key: str) -> Times:
        """Where each of `Model.sensors` is among the rows of `signals`, followed by the room's numeric sensors."""
        numeric = self.model.rooms[key].feature_set.sensors if key in self.model.rooms else ()
        first = len(self.wiring.channels) + 1
        rows = self.wiring.stored_in[key] | {sensor.name: row for row, sensor in enumerate(numeric, first)}
        # While a model is being trained, it has numeric sensors that no room reads yet.
        return np.array([rows[name] for name in self.model.sensors(key) if name in rows], dtype=np.int64)

    def _forget(self, key: str, name: str, added: Series) -> None:
        since, alive = added.times.item(0), self._alive
        self._cleaned.pop((key, name), None)
        self._numbers.pop(key, None)
        self._not_plain.pop(key, None)
        self._contexts = {own: kept for own, kept in self._contexts.items() if kept[0][-1] * TICK <= since}
        for row, channel in enumerate(self.wiring.channels):
            if channel.sensor == name and channel.space == key:
                self._signals = None
                self._rows.pop(row, None)
        lives = alive is not None and len(alive) > 1 and alive.times.item(-2) <= since < alive.times.item(-1)
        if alive is not None and lives and not np.isnan(added.values).any():
            self._alive_until = min(self._alive_until, alive.times.item(-1), since + _SHORTEST_SILENCE)
        else:
            self.bring_up_to(LATEST)

    def _silences(self, key: str, feature_set: FeatureSet, times: Times) -> Values:
        """(pooled features, n)"""
        layout, silences = self.model.layout, np.empty((len(feature_set.pooled), len(times)))
        sorts = [layout.in_space[key] & (layout.handled != (sort == DETECTED)) for sort in feature_set.pooled]
        for rows in pieces_of(len(times) * bool(sorts), len(layout.detectors)):
            _, detectors = self.snapshots(times[rows])
            since = np.where(np.isnan(detectors.values), np.nan, times[rows, None] - detectors.last_on(times[rows]))
            silences[:, rows] = [np.fmin.reduce(since[:, members], axis=1, initial=np.nan) for members in sorts]
        return silences

    def _context(self, key: str, feature_set: FeatureSet, ticks: Times) -> Context:
        if not feature_set.numeric or not len(ticks):
            return Context(*np.empty((2, len(feature_set.numeric), len(ticks))))
        kept = self._contexts.get(key)
        if kept is None or not np.array_equal(kept[0].take(kept[0].searchsorted(ticks), mode="clip"), ticks):
            wanted = np.unique(ticks)
            blocks = [self._block(key, feature_set, wanted[at : at + _BLOCK]) for at in range(0, len(wanted), _BLOCK)]
            context = Context(
                np.hstack([block.gain for block in blocks]), np.hstack([block.offset for block in blocks])
            )
            kept = self._contexts[key] = wanted, context
        return kept[1].take(kept[0].searchsorted(ticks))

    def _block(self, key: str, feature_set: FeatureSet, ticks: Times) -> Context:
        """Whatever a hub may have switched on our answer reads as at rest once it has run unattended for long."""
        start, end = int(ticks[0]) * TICK - LOOKBACK, int(ticks[-1]) * TICK
        readings = {name: series.between(start, end) for name, series in self.numbers(key).items()}
        if not (feature_set.controlled.any() and feature_set.attending.any()):
            return feature_set.context(readings, ticks * TICK)
        grid = covered(ticks - _UNATTENDED_TICKS, ticks)
        context, rows, before = feature_set.context(readings, grid * TICK), grid.searchsorted(ticks), grid * TICK - 1
        silences = self._silences(key, feature_set, before)
        features = feature_set.features(feature_set.values(readings, before), context, silences)
        unattended = (features > _ACTIVE) & (np.fmax.reduce(features[feature_set.attending]) <= _FAINT)
        spells = unattended.cumsum(axis=1)
        lapsed = (spells[:, rows] - spells[:, rows - _UNATTENDED_TICKS] == _UNATTENDED_TICKS) & feature_set.controlled[
            :, None
        ]
        context, counts = context.take(rows), ~lapsed[: len(feature_set.numeric)]
        return replace(context, gain=context.gain * counts, offset=context.offset * counts)


def _recent(series: Series) -> Series:
    """What answers can still depend on. After an outage, that includes the rhythm that the sensor had before it."""
    newest = series.times.item(-1)
    if len(series) < 64 or series.times.item(32) > newest - 2 * LOOKBACK:
        return series
    return series.between(series.between(newest - LOOKBACK, newest).times.item(0) - LOOKBACK + HOUR, newest)
