"""The live state of one space, which answers as `predict` does at a fraction of the cost."""

from array import array
from math import inf, isnan, nan, tanh
from typing import Any

import numpy as np

from occupancy.estimator.clock import LOOKBACK, TICK
from occupancy.estimator.events import NUMBERS
from occupancy.estimator.explanation import explain_rows
from occupancy.estimator.model import Model
from occupancy.estimator.prediction import as_row, slow_state
from occupancy.estimator.senses import NO_READINGS, Backdrop, Present
from occupancy.estimator.silence import cut_off
from occupancy.estimator.triggers import UNSEEN, State, Trigger
from occupancy.readings import HOUR, Readings, Series, Values


class Tracker:
    """Not thread-safe. Slow state is worked out once a tick, from the last `LOOKBACK` of readings."""

    def __init__(self, model: Model, history: Readings) -> None:
        self._model = model
        self._gauges, self._triggers = model.senses.gauges, model.senses.events.triggers
        self._trigger_named = {trigger.name: trigger for trigger in self._triggers}
        self._strict_named = {gauge.name: gauge for gauge in self._gauges if gauge.strict}
        self._times = {name: array("q") for name in model.sensors}
        self._values = {name: array("d") for name in model.sensors}
        self._states = {trigger.name: UNSEEN for trigger in self._triggers}
        self._slow: tuple[int, Backdrop, Values] | None = None
        self.add(history)

    def add(self, readings: Readings) -> None:
        """In any order. A reading with the time of an earlier one replaces it."""
        for name, given in readings.items():
            series = gauge.without_errors(given) if (gauge := self._strict_named.get(name)) else given
            if (times := self._times.get(name)) is None or not len(series):
                continue
            first = int(series.times[0])
            if self._slow and first < self._slow[0] * TICK:
                self._slow = None
            if len(series) > 1 or not times or first <= times[-1] or _overdue(times, first):
                self._replace(name, self._series(name).merged(series))
                continue
            value = float(series.values[0])
            if trigger := self._trigger_named.get(name):
                self._states[name] = trigger.step(self._states[name], times[-1], first, value)
            times.append(first)
            self._values[name].append(value)

    def predict(self, at: int, overlay: dict[str, float] | None = None, explain: bool = False) -> dict[str, Any]:
        """`at` must not be before the newest reading. `overlay` holds readings taken at `at`, which are not kept."""
        model, tick = self._model, at // TICK
        if self._slow is None or self._slow[0] != tick:
            history = {name: self._series(name) for name in self._times}
            self._slow = (tick, *slow_state(model, history, np.array([tick])))
        _, backdrop, held = self._slow
        values, states = self._present(at, overlay or {})
        missing = [name for name, value in zip(self._times, values, strict=True) if value != value]
        gauges, slots = np.array(values[: len(self._gauges)])[:, None], backdrop.slots
        signs = model.senses.signs_of_gauges(gauges, backdrop)
        numbers = signs.ravel().tolist()
        if states:
            numbers += model.senses.events.signs(states, at, slots.item(), not all(map(isnan, numbers)), NUMBERS)
            signs = np.array(numbers)[:, None]
        if len(missing) == len(values) or all(map(isnan, numbers)):
            row = as_row(model, nan, nan, -1, nan, missing)
            return row | {"explanation": []} if explain else row
        shares = model.judge.states.shares(signs)
        probability = 0.5 + 0.5 * tanh(0.5 * (model.judge.odds(signs, shares, slots).item() + held.item()))
        count = model.counter.people(signs, shares).item() if model.counter else nan
        cluster = int(shares.argmax())
        row = as_row(model, probability, count, cluster, shares.item(cluster), missing)
        if explain:
            present = Present(np.array([float(at)]), gauges, [State(*np.array(state)[:, None]) for state in states])
            row["explanation"] = explain_rows(model, present, signs, slots, held)[0]
        return row

    def _present(self, at: int, overlay: dict[str, float]) -> tuple[list[float], list[State]]:
        """Every sensor's value, and the triggers' states."""
        values, states = [], []
        for gauge in self._gauges:
            if (value := overlay.get(gauge.name)) is None or gauge.is_error(value):
                times, stored = self._times[gauge.name], self._values[gauge.name]
                value = stored[-1] if times and at <= gauge.expiry(times[-1], stored[-1]) else nan
            values.append(gauge.low if value < gauge.low else gauge.high if value > gauge.high else float(value))
        for trigger in self._triggers:
            times, state = self._times[trigger.name], self._states[trigger.name]
            reported = times[-1] if times else -inf
            if (value := overlay.get(trigger.name)) is None:
                state = state if times and at <= trigger.expiry(state.since, reported) else state._replace(value=nan)
            elif reported == at:
                state = _last_state(trigger, self._series(trigger.name).merged(Series.of([at], [value])))
            else:
                state = trigger.step(state, reported, at, value)
            values.append(state.value)
            states.append(state)
        air = self._model.senses.air
        if air and all(isnan(values[index]) for index in air) and self._is_cut_off(at, overlay):
            return [nan] * len(values), [state._replace(value=nan) for state in states]
        return values, states

    def _is_cut_off(self, at: int, overlay: dict[str, float]) -> bool:
        air = self._strict_named
        if any(name in self._times and not (name in air and air[name].is_error(v)) for name, v in overlay.items()):
            return False
        newest = {name: Series.of(times[-1:], self._values[name][-1:]) for name, times in self._times.items()}
        return bool(cut_off(self._gauges, newest, np.array([at]))[0])

    def _series(self, name: str) -> Series:
        times = self._times[name]
        return Series(np.array(times), np.array(self._values[name])) if times else NO_READINGS

    def _replace(self, name: str, series: Series) -> None:
        newest = int(series.times[-1])
        series = series.between(newest - LOOKBACK, newest)
        self._times[name], self._values[name] = array("q", series.times.tobytes()), array("d", series.values.tobytes())
        if trigger := self._trigger_named.get(name):
            self._states[name] = _last_state(trigger, series)


def _last_state(trigger: Trigger, series: Series) -> State:
    return State(*(column.item(-1) for column in trigger.spells(series)[0]))


def _overdue(times: "array[int]", at: int) -> bool:
    """Whether it is time to drop old readings."""
    return len(times) > 64 and times[32] < at - LOOKBACK - HOUR
