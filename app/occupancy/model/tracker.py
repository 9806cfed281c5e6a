"""The live state of a home. It answers as `predict` does, from a checkpoint a few minutes back."""

from collections.abc import Mapping

import numpy as np

from occupancy.features.grid import TICK
from occupancy.model.controls import Controls
from occupancy.model.decision import Memory
from occupancy.model.evidence import observe_ticks
from occupancy.model.forecast import Forecast, Present
from occupancy.model.history import History
from occupancy.model.inputs import HomeReadings
from occupancy.model.layout import TOP
from occupancy.model.model import Model
from occupancy.model.prediction import Predictions, Row, answered
from occupancy.model.replay import Checkpoint, Outcome, advance, conclude, decide, observe_keys, run_starts
from occupancy.model.room import Observation
from occupancy.readings import MINUTE, Readings, Series, Times

_LATE = MINUTE  # a reading that is later than this costs a whole replay


class Tracker:
    """Not thread-safe."""

    def __init__(self, model: Model, history: HomeReadings, controls: Mapping[str, Controls] | None = None) -> None:
        self._model, self._history = model, History(model, history, controls)
        self._run_start: int | None = None
        self._checkpoint: Checkpoint | None = None
        self._ticks: tuple[tuple[int, int], Mapping[str, Observation]] | None = None

    def add(self, key: str, readings: Readings) -> None:
        """In any order. A reading with the time of an earlier one replaces it."""
        if key not in self._model.layout.parents:
            return
        self._history.add(key, readings)
        first = min((series.times.item(0) for series in readings.values() if len(series)), default=None)
        if first is not None and self._checkpoint and first <= self._checkpoint.at:
            self._checkpoint = None
        if first is not None and self._ticks and first <= self._ticks[0][1]:
            self._ticks = None

    def predict(self, key: str, at: int, overlay: dict[str, float] | None = None, explain: bool = False) -> Row:
        """`overlay` holds readings of that space, taken at `at`, which are not kept."""
        return self.predict_all([key], at, overlay, explain)[0]

    def predict_all(
        self, keys: list[str], at: int, overlay: dict[str, float] | None = None, explain: bool = False
    ) -> list[Row]:
        """In one pass. `overlay` is the first key's."""
        said, _ = self._answer(keys, at, overlay or {}, explain)
        return [said[key].rows()[0] for key in keys]

    def forecast(self, key: str, at: int, hours: float, step_minutes: int) -> Forecast:
        model, times = self._model, at + np.arange(1, int(hours * 60 // step_minutes) + 1) * step_minutes * MINUTE
        said, outcome = self._answer([key, TOP], at, {}, False)
        own, home, top = said[key].probability.item(), said[TOP].probability.item(), model.keys.index(TOP)
        if own != own:
            return Forecast(times, np.full(len(times), np.nan), None, None)
        last_sign = outcome.active if model.layout.detectors else outcome.since
        vacant_since = at if outcome.occupied[0, top] else last_sign.item(0, top)
        present = Present(at, own, bool(said[key].occupied.item()), home, vacant_since)
        return model.forecasters[key].forecast(model.forecasters[TOP], present, times, model.timezone)

    def _answer(
        self, keys: list[str], at: int, overlay: dict[str, float], explain: bool
    ) -> tuple[dict[str, Predictions], Outcome]:
        self._history.bring_up_to(at)
        start, history, asked = self._checkpoint_for(at), self._history, np.array([at])
        span = start.at, at // TICK * TICK
        if self._ticks is None or self._ticks[0] != span:
            self._ticks = span, observe_ticks(history, *span)
        ticks = None if overlay and at == span[1] else self._ticks[1]
        if overlay:
            history = history.fork()
            history.add(keys[0], {name: Series(asked, np.array([value], float)) for name, value in overlay.items()})
            history.bring_up_to(at)
        filtered = advance(history, start, np.array([start.at]), asked, ticks)
        observed = observe_keys(history, filtered, keys)
        outcome = conclude(history, filtered, start.memory, observed)
        return answered(history, asked, outcome, keys, observed, explained=explain), outcome

    def _checkpoint_for(self, at: int) -> Checkpoint:
        run_start, due = run_starts(self._model, np.array([at])).item(), (at - _LATE) // TICK * TICK
        start = self._checkpoint
        if start is None or run_start != self._run_start or start.at > due:
            start, self._run_start = Checkpoint.fresh(self._model, run_start), run_start
        if start.at < due:
            moment: Times = np.array([due])
            filtered = advance(self._history, start, np.array([start.at]), moment)
            memory = decide(self._history, filtered, start.memory, {}).memory
            start = Checkpoint(
                due, filtered.last_belief, Memory._make(column[filtered.sequence.chain - 1] for column in memory)
            )
        self._checkpoint = start
        return start
