"""The live state of a home. It answers as `predict` does, from a checkpoint a few minutes back."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np

from occupancy.features.extraction import Context
from occupancy.features.grid import TICK
from occupancy.model.controls import Controls
from occupancy.model.evidence import observe_ticks
from occupancy.model.forecast import Forecast, Present
from occupancy.model.history import History
from occupancy.model.inputs import HomeReadings
from occupancy.model.layout import TOP
from occupancy.model.model import Model
from occupancy.model.prediction import Predictions, Row, answered
from occupancy.model.replay import Checkpoint, Filtered, Outcome, advance, conclude, run_starts
from occupancy.model.room import Observation
from occupancy.readings import MINUTE, SECOND, Readings, Series, Values

_LATE = MINUTE  # a reading that is later than this costs a whole replay
_MOST_MOMENTS = 16

Overlay = dict[str, float]
Answer = tuple[dict[str, Predictions], Outcome]


@dataclass(frozen=True, slots=True)
class _Moment:
    """The work for one second that numeric readings do not change. history: with any overlay that the filter read."""

    history: History
    filtered: Filtered
    settings: dict[str, tuple[Context, Values]] = field(default_factory=dict)
    stored: dict[str, Observation] = field(default_factory=dict)

    def observe(self, key: str, overlay: Overlay) -> Observation:
        features = self.history.model.rooms[key].feature_set
        if key not in self.stored:
            self.stored[key] = self._of(key, features.values(self.history.numbers(key), self.filtered.times))
        if not overlay:
            return self.stored[key]
        values = self.stored[key].values.copy()
        for row, sensor in enumerate(features.sensors):
            if sensor.name in overlay and not sensor.is_error(value := overlay[sensor.name]):
                values[row] = min(max(value, sensor.low), sensor.high)
        return self._of(key, values)

    def _of(self, key: str, values: Values) -> Observation:
        room = self.history.model.rooms[key]
        features = room.feature_set
        if key not in self.settings:
            self.settings[key] = self.history.setting(key, features, self.filtered.times)
        return room.observe(values, features.features(values, *self.settings[key]), self.filtered.slots)


class Tracker:
    """Not thread-safe."""

    def __init__(self, model: Model, history: HomeReadings, controls: Mapping[str, Controls] | None = None) -> None:
        self._model, self._history = model, History(model, history, controls)
        self._run_start: int | None = None
        self._checkpoint: Checkpoint | None = None
        self._ticks: tuple[tuple[int, int], Mapping[str, Observation]] | None = None
        self._second: tuple[int, int] | None = None
        self._moments: dict[Hashable, _Moment] = {}
        self._answers: dict[Hashable, Answer] = {}

    def add(self, key: str, readings: Readings) -> None:
        """In any order. A reading with the time of an earlier one replaces it."""
        first = min((series.times.item(0) for series in readings.values() if len(series)), default=None)
        if first is None or key not in self._model.layout.parents:
            return
        signals_changed = self._history.add(key, readings)
        if self._checkpoint and first <= self._checkpoint.at:
            self._checkpoint = None
        if self._ticks and first <= self._ticks[0][1]:
            self._ticks = None
        plain = None if signals_changed or self._ticks is None else self._moments.get(())
        self._answers, self._moments = {}, {(): plain} if plain else {}
        if plain:
            plain.stored.pop(key, None)

    def predict(self, key: str, at: int, overlay: Overlay | None = None, explain: bool = False) -> Row:
        """`overlay` holds readings of that space, taken at `at`, which are not kept."""
        return self.predict_all([key], at, overlay, explain)[0]

    def predict_all(self, keys: list[str], at: int, overlay: Overlay | None = None, explain: bool = False) -> list[Row]:
        """In one pass. `overlay` is the first key's."""
        said, _ = self._answer(keys, at, overlay or {}, explain)
        return [said[key].rows()[0] for key in keys]

    def forecast(self, key: str, at: int, hours: float, step_minutes: int) -> Forecast:
        model, times = self._model, at + np.arange(1, int(hours * 60 // step_minutes) + 1) * step_minutes * MINUTE
        said, outcome = self._answer([key, TOP], at, {}, False)
        own, home, top = said[key].probability.item(), said[TOP].probability.item(), model.keys.index(TOP)
        if own != own:
            return Forecast(times, np.full(len(times), np.nan), None, None)
        memory, active = outcome.decision.memory, outcome.filtered.situation.active
        last_sign = active if model.layout.detectors else np.maximum(memory.since, self._run_start or at)
        vacant_since = at if memory.occupied[0, top] else last_sign.item(0, top)
        present = Present(at, own, bool(said[key].occupied.item()), home, vacant_since)
        return model.forecasters[key].forecast(model.forecasters[TOP], present, times, model.layout.clock)

    def next_change(self, at: int, until: int) -> int | None:
        """The first second up to `until` at which time alone will change whether any space is occupied or asleep."""
        self._history.bring_up_to(at)
        model, start, asked = self._model, self._checkpoint_for(at), np.arange(at, until + 1, SECOND)
        filtered = advance(self._history, start, np.full(len(asked), start.at), asked)
        outcome = conclude(self._history, filtered, {key: self._history.observe(key, asked) for key in model.rooms})
        said = answered(self._history, outcome, model.keys, explained=False).values()
        states = np.array([state for own in said for state in (own.occupied, own.settled, own.asleep)])
        changed = asked[(states != states[:, :1]).any(axis=0)]
        return changed.item(0) if len(changed) else None

    def _answer(self, keys: list[str], at: int, overlay: Overlay, explain: bool) -> Answer:
        self._history.bring_up_to(at)
        if (second := (at // SECOND, self._history.signals.count_until(at))) != self._second:
            self._second, self._moments, self._answers = second, {}, {}
        if not overlay and (answer := self._answers.get((explain, *keys))):
            return answer
        numbers = self._plain_numbers(keys[0], at, overlay)
        moment = self._moment(keys[0], at, {name: value for name, value in overlay.items() if name not in numbers})
        history, rooms = moment.history, self._model.rooms_behind(keys)
        observed = {room: moment.observe(room, numbers if room == keys[0] else {}) for room in rooms}
        outcome = conclude(history, moment.filtered, observed)
        answer = answered(history, outcome, keys, explained=explain), outcome
        if not overlay:
            self._answers[explain, *keys] = answer
        return answer

    def _plain_numbers(self, key: str, at: int, overlay: Overlay) -> Overlay:
        """Those that need no cleaning, and that the filter does not read: it reads numbers at ticks alone.

        A sensor that the model does not use is among them, since it could only show that the feed is alive.
        """
        if not overlay or at % TICK == 0 or not self._history.is_alive(at):
            return {}
        others = self._history.not_plain(key)
        return {name: value for name, value in overlay.items() if name not in others and abs(value) < 1e12}

    def _moment(self, key: str, at: int, overlay: Overlay) -> _Moment:
        name = (key, *overlay.items()) if overlay else ()
        if name not in self._moments:
            start, history, asked = self._checkpoint_for(at), self._history, np.array([at])
            span = start.at, at // TICK * TICK
            if self._ticks is None or self._ticks[0] != span:
                self._ticks = span, observe_ticks(history, *span)
            if overlay:
                history = history.fork()
                history.add(
                    key, {name: Series(asked.copy(), np.array([value], float)) for name, value in overlay.items()}
                )
                history.bring_up_to(at)
            ticks = None if overlay and at == span[1] else self._ticks[1]
            filtered = advance(history, start, np.array([start.at]), asked, ticks)
            if len(self._moments) >= _MOST_MOMENTS:
                self._moments = {}
            self._moments[name] = _Moment(history, filtered)
        self._moments[name].filtered.times[0] = at
        return self._moments[name]

    def _checkpoint_for(self, at: int) -> Checkpoint:
        run_start, due = run_starts(self._model, np.array([at])).item(), (at - _LATE) // TICK * TICK
        start = self._checkpoint
        if start is None or run_start != self._run_start or start.at > due:
            start, self._run_start = Checkpoint.fresh(self._model, run_start), run_start
        if start.at < due:
            start = advance(self._history, start, np.array([start.at]), np.array([due])).last
        self._checkpoint = start
        return start
