"""The moments at which the filter is updated, and what the sensors said up to each.

There is a step at every change of an on/off sensor, a few after it, and one at every tick. So a quiet home costs little.
"""

from dataclasses import dataclass

import numpy as np

from occupancy.features.grid import TICK, week_slots
from occupancy.model.inputs import Wiring
from occupancy.model.layout import Flags, Floats
from occupancy.model.signals import NEVER, Edges, Signals, Snapshot
from occupancy.readings import SECOND, Times

QUIET, NEAR_ACTIVITY, ECHO = range(3)
NONE = -1


@dataclass(frozen=True, slots=True)
class Steps:
    """The first `chain` steps follow one another. Each of the others is a question, which branches off its `parent`.

    n steps, D detectors, R places, P phones.
    seconds: since the parent step. slots: the local time of week.
    detectors: at each step. off, on: (n, D) whether each was so since the parent.
    lasting: (n, D) seconds on beyond its hold. They count for less and less, since the sensor may have stuck.
    contexts: (n, D) which background rate applied since the parent.
    rose, fell: the detector that did so at this step. outlasted: one that stayed on while another room's came and went.
    open: (n, R + 1) whether someone could pass a place's door since the parent; last, the outside doors.
    home, out: (n, P) whether a phone says so. phone_moved: it changed at this step.
    """

    times: Times
    chain: int
    parents: Times
    seconds: Floats
    slots: Times
    alive: Flags
    detectors: Snapshot
    off: Flags
    on: Flags
    lasting: Floats
    contexts: Times
    rose: Times
    fell: Times
    outlasted: Times
    open: Flags
    home: Flags
    out: Flags
    phone_moved: Flags

    def last_at(self, times: Times) -> Times:
        """The last step of the chain at or before each time."""
        return self.times[: self.chain].searchsorted(times, side="right") - 1


def build_steps(
    wiring: Wiring, signals: Signals, timezone: str, start: int, end: int, asked: Times, extra: Times
) -> Steps:
    """Step 0 is at `start`, and does nothing. asked: the questions, from `start` to `end`. extra: more steps."""
    layout, settings = wiring.layout, wiring.settings
    edges = signals.edges(start - int(settings.follow_ups[-1] * SECOND), end)
    plain = np.concatenate([np.arange(start // TICK + 1, end // TICK + 1) * TICK, _follow_ups(wiring, edges), extra])
    plain = np.unique(plain[(plain > start) & (plain <= end)])
    edges = Edges._make(column[edges.times > start] for column in edges)
    chained = np.concatenate([[start], edges.times, plain])
    order = np.argsort(chained, kind="stable")
    times = np.concatenate([chained[order], asked])
    parents = np.concatenate([[0], np.arange(len(order) - 1), chained[order].searchsorted(asked, side="right") - 1])
    at_edge = np.flatnonzero((order > 0) & (order <= len(edges.times)))

    snapshot = signals.at(times)
    now = wiring.detectors(snapshot)
    before, began = now.take(parents), times[parents]
    whole_seconds = times // SECOND * SECOND  # so that all questions within one second have one answer
    beyond, patience = before.since + wiring.holds, wiring.patience
    aged = [np.log1p(np.maximum(at[:, None] - beyond, 0) / patience) for at in (whole_seconds, whole_seconds[parents])]
    last_on = before.last_on(began)
    stirring = last_on > (began - wiring.settings.door_window * SECOND)[:, None]
    contexts = np.where(last_on > (began - settings.echo * SECOND)[:, None], ECHO, stirring.any(axis=1, keepdims=True))

    changed = np.full(len(times), NONE)
    changed[at_edge] = edges.rows
    rose, fell = np.full((2, len(times)), NONE)
    own = edges.rows < len(layout.detectors)
    steps, rows = at_edge[own], edges.rows[own]
    heard = np.isfinite(now.values[steps, rows])
    rose[steps] = np.where(heard & (edges.after[own] == 1), rows, NONE)
    fell[steps] = np.where(heard & (edges.before[own] == 1) & (edges.after[own] == 0), rows, NONE)

    phones = snapshot.rows(wiring.sections[2])
    last_door = np.where(layout.outside_doors, now.rose, NEVER).max(axis=1, initial=NEVER)[:, None]
    guest = (last_door > phones.since + settings.phone_grace * SECOND) & (
        times[:, None] < last_door + settings.guest_stay * SECOND
    )
    alive = snapshot.values[:, -1] != 0
    return Steps(
        times=times,
        chain=len(order),
        parents=parents,
        seconds=((whole_seconds - whole_seconds[parents]) / SECOND).astype(np.float32),
        slots=week_slots(times, timezone),
        alive=alive,
        detectors=now,
        off=before.values == 0,
        on=before.values == 1,
        lasting=((aged[0] - aged[1]) * patience / SECOND * (before.values == 1)).astype(np.float32),
        contexts=contexts,
        rose=rose,
        fell=fell,
        outlasted=_outlasted(wiring, now, fell),
        open=_open(wiring, stirring | np.isnan(before.values), snapshot.values[parents, wiring.sections[1]], rose),
        home=(phones.values == 1) & alive[:, None],
        out=(phones.values == 0) & alive[:, None] & ~guest,
        phone_moved=changed[:, None] == np.arange(len(wiring.channels))[wiring.sections[2]],
    )


def _follow_ups(wiring: Wiring, edges: Edges) -> Times:
    """Only those that come before the next change."""
    ended = edges.after == 0
    later = edges.times[ended, None] + (np.array(wiring.settings.follow_ups) * SECOND).astype(np.int64)
    following: Times = later[later < np.append(edges.times[1:], -NEVER)[ended, None]]
    return following


def _outlasted(wiring: Wiring, now: Snapshot, fell: Times) -> Times:
    """A motion sensor that is on cannot report that someone has come back. It shows only by going off last."""
    layout, outlasted = wiring.layout, np.full(len(fell), NONE)
    steps = np.flatnonzero(np.append(layout.motion, False)[fell])
    if len(steps) and len(layout.places) > 1:
        rose, elsewhere = now.rose[steps], layout.detector_places != layout.detector_places[fell[steps], None]
        still_on = (
            (now.values[steps] == 1) & layout.motion & elsewhere & (wiring.holds <= wiring.holds[fell[steps], None])
        )
        latest = np.where(still_on, rose, NEVER).argmax(axis=1)
        rows = np.arange(len(steps))
        outlasted[steps] = np.where(
            still_on[rows, latest] & (rose[rows, latest] < rose[rows, fell[steps]]), latest, NONE
        )
    return outlasted


def _open(wiring: Wiring, used: Flags, positions: np.ndarray, rose: Times) -> Flags:
    """A door that has just been used, or whose state is not known, holds no one in."""
    layout = wiring.layout
    used = used | (rose[:, None] == np.arange(used.shape[1]))
    doors = layout.in_place[layout.room_doors]
    rooms = ((used[:, layout.room_doors] | (positions != 0)) @ doors > 0) | ~doors.any(axis=0)
    outside = used[:, layout.outside_doors].any(axis=1) | ~layout.outside_doors.any()
    return np.column_stack([rooms, outside])
