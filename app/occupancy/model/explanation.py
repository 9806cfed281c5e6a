"""Why an answer is as it is, in words that are built from the readings."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from occupancy.features.grid import NO_SLOT
from occupancy.model.decision import INNER_ROOM, LEAST_HOLD, MOST_HOLD, OVERRIDE
from occupancy.model.history import History
from occupancy.model.layout import TOP
from occupancy.model.model import Model
from occupancy.model.replay import Outcome
from occupancy.model.room import Observation, Room
from occupancy.model.signals import NEVER, Snapshot
from occupancy.model.wording import detector_text, duration, number_text, sentence
from occupancy.readings import MINUTE, Times, Values
from occupancy.sensors.kinds import Kind

_TREND = np.array([10, 3]) * MINUTE  # a number is rising only if it has done so over both of these
_WORTH_SAYING = 0.05
_DECISIVE = 9.0


@dataclass(frozen=True, slots=True)
class Explanation:
    """pushes: {"sensor", "push", "text"}, strongest first, in log-odds. summary: the main cause, as a sentence."""

    pushes: list[dict[str, Any]]
    summary: str

    @classmethod
    def of(cls, entries: list[tuple[str, float, str]], occupied: bool) -> "Explanation":
        entries = sorted(entries, key=lambda entry: -abs(entry[1]))
        agreeing = [text for _, push, text in entries if (push > 0) == occupied and push] or [
            text for *_, text in entries
        ]
        pushes = [{"sensor": name, "push": round(push, 3), "text": text} for name, push, text in entries]
        return cls(pushes, sentence(next(iter(agreeing), "no sensor speaks for or against")))


Entries = list[list[tuple[str, float, str]]]


def explain(history: History, key: str, outcome: Outcome) -> list[Explanation]:
    model, column, times = history.model, history.model.keys.index(key), outcome.filtered.times
    entries: Entries = [[] for _ in times]
    if own := outcome.observed.get(key):
        earlier = model.rooms[key].feature_set.values(history.numbers(key), (times - _TREND[:, None]).ravel())
        _add_numbers(entries, model, key, own, outcome.filtered.slots, np.hsplit(earlier, len(_TREND)))
    for row, said in enumerate(entries):
        moment = _Moment(history, key, int(times[row]), *history.snapshots(times[row : row + 1]), outcome, row, column)
        said += moment.detectors() + moment.controls()
    return [
        Explanation.of(said, occupied)
        for said, occupied in zip(entries, outcome.decision.memory.occupied[:, column].tolist(), strict=True)
    ]


def explain_numbers(model: Model, key: str, own: Observation | None, count: int) -> list[Explanation]:
    """For rows without times."""
    entries: Entries = [[] for _ in range(count)]
    if own:
        _add_numbers(entries, model, key, own, np.full(count, NO_SLOT), [own.values * np.nan] * len(_TREND))
    return [Explanation.of(said, sum(push for _, push, _ in said) > 0) for said in entries]


def _add_numbers(
    entries: Entries, model: Model, key: str, own: Observation, slots: Times, earlier: list[Values]
) -> None:
    """A push is the mean of what the model loses without the sensor, and of what it gains from that sensor alone.

    By the first only, two sensors that agree would each seem to do nothing.
    """
    room, channels = model.rooms[key], {channel.sensor: channel for channel in model.numeric if channel.space == key}
    sensors = room.feature_set.sensors
    owned, numeric = room.feature_set.owners[:, None] == np.arange(len(sensors)), room.feature_set.owners[:, None] >= 0
    views = np.hstack([numeric, numeric & False, owned, numeric & ~owned])
    odds = _odds(room, np.where(views[:, :, None], own.features[:, None], np.nan)).reshape(views.shape[1], -1)
    all_pushes = (odds[0] - odds[1] + odds[2 : 2 + len(sensors)] - odds[2 + len(sensors) :]) / 2
    all_known = owned.T @ np.isfinite(own.features) & np.isfinite(all_pushes)
    for index, (sensor, pushes, known) in enumerate(zip(sensors, all_pushes, all_known, strict=True)):
        for row in known.nonzero()[0].tolist():
            text = number_text(
                channels[sensor.name], own.values.item(index, row), [past.item(index, row) for past in earlier]
            )
            entries[row].append((sensor.name, pushes.item(row), text))
    clock = room.weekly_prior[slots] * (not room.detected)
    for name, pushes, texts in (
        ("time of day", clock, ("usually empty at this time", "usually in use at this time")),
        ("labels", own.offset, ("your labels call such moments empty", "your labels call such moments occupied")),
    ):
        for row in np.flatnonzero(np.abs(pushes) > _WORTH_SAYING).tolist():
            entries[row].append((name, pushes.item(row), texts[pushes.item(row) > 0]))


def _odds(room: Room, features: Values) -> Values:
    return room.odds(room.states.shares(features.reshape(len(features), -1)))


@dataclass(frozen=True, slots=True)
class _Moment:
    history: History
    key: str
    at: int
    signals: Snapshot
    unmasked: Snapshot
    outcome: Outcome
    row: int
    column: int

    @property
    def is_occupied(self) -> bool:
        return bool(self.outcome.decision.memory.occupied[self.row, self.column])

    def detectors(self) -> list[tuple[str, float, str]]:
        """The filter's odds go to the detector that was last active here, and to what happened elsewhere since."""
        layout, detectors = self.history.model.layout, self.unmasked
        push, inside = self.outcome.filtered.odds.item(self.row, self.column), layout.within(self.key)
        last_on, rose = detectors.last_on(np.array([self.at]))[0], detectors.rose[0]
        known = np.flatnonzero(np.isfinite(detectors.values[0])).tolist()
        here = [index for index in known if layout.detectors[index].room in inside]
        latest = max(here, key=lambda index: (last_on[index], not layout.handled[index], rose[index]), default=None)
        since = NEVER if latest is None else rose[latest]
        other = max(
            (index for index in known if index not in here and rose[index] > since), key=rose.__getitem__, default=None
        )
        said = []
        if latest is not None:
            text = self._text(latest, detectors)
            if detectors.values[0, latest] == 1 and other is None and self.is_occupied:
                push = max(push, 3.0)
            elif self.is_occupied and other is None and layout.whole:
                text += ", and nobody has been seen to leave"
            said.append((layout.detectors[latest].sensor, push, text))
        if other is not None and push < 0:
            said.append((layout.detectors[other].sensor, 1.01 * push, self._text(other, detectors)))
        return said + self._home(push)

    def _text(self, index: int, detectors: Snapshot) -> str:
        channel = self.history.model.layout.detectors[index]
        on, rose, fell = (
            detectors.values.item(0, index) == 1,
            detectors.rose.item(0, index),
            detectors.fell.item(0, index),
        )
        known_since = detectors.since.item(0, index)
        place = "" if channel.room in (self.key, TOP) else f" in {channel.room}"
        return detector_text(
            channel,
            place,
            on=on,
            rose=self.at - rose,
            quiet=self.at - max(fell, known_since),
            used=rose > NEVER,
            ended=fell == known_since,
        )

    def _home(self, push: float) -> list[tuple[str, float, str]]:
        wiring, said = self.history.wiring, []
        for row in range(wiring.sections[2].start, wiring.sections[3].stop):
            channel, value = wiring.channels[row], self.signals.values.item(0, row)
            span = duration(self.at - self.signals.since.item(0, row))
            if channel.kind is not Kind.PERSON and value == 1:
                said.append((channel.sensor, -0.1, f"motion is ignored while {channel.sensor} is active"))
            elif channel.kind is Kind.PERSON and value >= 0 and self.key == TOP:
                text = f"{channel.sensor} has been {'home' if value else 'away'} for {span}"
                said.append((channel.sensor, abs(push) * (1.02 if value else -1.02 * (push < 0) or -0.1), text))
        return said

    def controls(self) -> list[tuple[str, float, str]]:
        decision, active = self.outcome.decision, self.outcome.filtered.situation.active.item(self.row, self.column)
        cause, occupied = decision.causes[self.row, self.column], decision.memory.occupied[self.row]
        push, model = _DECISIVE * (1 if occupied[self.column] else -1), self.history.model
        silence = duration(self.at - active)
        if cause == OVERRIDE:
            return [("override", 2 * push, "you said that " + ("someone is here" if push > 0 else "nobody is here"))]
        if cause == LEAST_HOLD:
            return [("hold", 2 * push, f"kept on by its least hold, {silence} after the last detection")]
        if cause == MOST_HOLD:
            return [("hold", 2 * push, "turned off by its longest hold")]
        if cause == INNER_ROOM:
            inner = [key for key in model.layout.within(self.key)[1:] if len(model.layout.within(key)) == 1]
            if rooms := [key for key in inner if occupied[model.keys.index(key)]]:
                return [("rooms", 2 * push, f"someone is in {', '.join(rooms)}")]
        if push > 0 and decision.probability[self.row, self.column] <= 0.5:
            since = f", {silence} after the last detection" if active > NEVER else ""
            return [("hold", push, f"someone may still be here{since}")]
        return []
