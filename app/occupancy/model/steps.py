"""The moments at which the filter is updated, and what the sensors said up to each.

There is a step at every change of an on/off sensor, a few after it, and one at every tick. So a quiet home costs
little.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from occupancy.features.grid import TICK, Clock
from occupancy.model.inputs import Wiring
from occupancy.model.layout import Flags, Floats
from occupancy.model.sightings import Lookout, Sightings
from occupancy.model.signals import NEVER, Edges, Signals, Snapshot
from occupancy.readings import SECOND, Times, Values

# A detector is off in a quiet home, off beside other activity, off soon after it was on, on, or unknown.
QUIET, NEAR_ACTIVITY, ECHO, ON, UNKNOWN = range(5)
NONE = -1
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True, slots=True)
class Steps:
    """The first `chain` steps follow one another. Each of the others is a question, which branches off its parent.

    There are n steps, D detectors, R places and P phones. Spans of time are those since the parent.
    silent: the seconds for which a silence counts. lasting: (n, D) those for which an "on" does, once its hold is over.
    Both count for less as they go on, since a sensor may miss a sleeper, or stick.
    states: (n, D) of each detector since the parent.
    rose, fell: the detector that did so. outlasted: one that stayed on while another room's came and went.
    open: (n, R + 1) whether someone could pass a place's door; last, the outside doors.
    home, out: (n, P) whether a phone says so. phone_moved: it changed at this step.
    """

    times: Times
    chain: int
    parents: Times
    seconds: Floats
    slots: Times
    sightings: Sightings
    alive: Flags
    revived: Flags
    silent: Floats
    states: NDArray[np.int8]
    lasting: NDArray[np.float16]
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
    lookout: Lookout, signals: Signals, clock: Clock, start: int, end: int, asked: Times, extra: Times
) -> Steps:
    """Step 0 is at `start`, and does nothing. asked: the questions, from `start` to `end`. extra: more steps."""
    wiring = lookout.wiring
    edges = signals.edges(start - int(wiring.settings.follow_ups[-1] * SECOND), end)
    plain = np.concatenate([np.arange(start // TICK + 1, end // TICK + 1) * TICK, _follow_ups(wiring, edges), extra])
    edges = Edges._make(column[edges.times > start] for column in edges)
    chained = np.concatenate([[start], edges.times, np.unique(plain[(plain > start) & (plain <= end)])])
    order = np.argsort(chained, kind="stable")
    times = np.concatenate([chained[order], asked])
    parents = np.concatenate([[0], np.arange(len(order) - 1), chained[order].searchsorted(asked, side="right") - 1])

    changed, rose, fell = np.full((3, len(times)), NONE)
    at_edges, own = np.flatnonzero((order > 0) & (order <= len(edges.times))), edges.rows < wiring.sections[0].stop
    changed[at_edges] = edges.rows
    rose[at_edges] = np.where(own & (edges.after == 1), edges.rows, NONE)
    fell[at_edges] = np.where(own & (edges.before == 1) & (edges.after == 0), edges.rows, NONE)

    read: dict[str, NDArray[Any]] = {}
    for rows in pieces_of(len(times), len(signals.offsets)):
        piece = _read(lookout, signals, times[rows], times[parents[rows]], changed[rows], rose[rows], fell[rows])
        read = read or {name: np.empty((len(times), *part.shape[1:]), part.dtype) for name, part in piece.items()}
        for name, part in piece.items():
            read[name][rows] = part
    sightings = Sightings._make(read.pop(name) for name in Sightings._fields)
    seconds = (times // SECOND - times[parents] // SECOND).astype(np.float32)
    return Steps(times, len(order), parents, seconds, clock.slots(times), sightings, **read)


def pieces_of(rows: int, columns: int) -> Iterator[slice]:
    """So that the work on a table of steps by sensors needs little memory."""
    length = _CELLS_AT_ONCE // max(columns, 1) + 1
    return (slice(first, first + length) for first in range(0, rows, length))


def _read(
    lookout: Lookout, signals: Signals, times: Times, began: Times, changed: Times, rose: Times, fell: Times
) -> dict[str, NDArray[Any]]:
    wiring, settings = lookout.wiring, lookout.wiring.settings
    snapshot, earlier = signals.at(times), signals.at(began)
    now, before = wiring.detectors(snapshot), wiring.detectors(earlier)
    # Whole seconds, so that all questions within one second have one answer.
    start, end = began // SECOND * SECOND, times // SECOND * SECOND
    last_on = before.last_on(began)
    quiet_since = np.maximum(last_on, before.since).max(axis=1, initial=NEVER) // SECOND * SECOND
    stirring = last_on > (began - settings.door_window * SECOND)[:, None]
    off = np.where(
        last_on > (began - settings.echo * SECOND)[:, None],
        ECHO,
        np.where(stirring.any(axis=1, keepdims=True), NEAR_ACTIVITY, QUIET),
    )
    lasting = _discounted(start[:, None], end[:, None], before.since + wiring.holds, wiring.patience)
    heard = np.column_stack([np.isfinite(now.values), np.zeros(len(times), dtype=bool)])
    rose, fell = (np.where(heard[np.arange(len(times)), which], which, NONE) for which in (rose, fell))
    alive = snapshot.values[:, -1] != 0
    home, out = _phones(wiring, snapshot.rows(wiring.sections[2]), now, times)
    return lookout(now, times)._asdict() | {
        "alive": alive,
        "revived": times - snapshot.since[:, -1] < settings.silence_patience * SECOND,
        "silent": _discounted(start, end, quiet_since, settings.silence_patience * SECOND),
        "states": np.where(before.values == 0, off, np.where(before.values == 1, ON, UNKNOWN)).astype(np.int8),
        "lasting": (lasting * (before.values == 1)).astype(np.float16),
        "rose": rose,
        "fell": fell,
        "outlasted": _outlasted(wiring, now, fell),
        "open": _open(wiring, before, stirring, earlier.values[:, wiring.sections[1]], rose),
        "home": home & alive[:, None],
        "out": out & alive[:, None],
        "phone_moved": changed[:, None] == np.arange(wiring.sections[2].start, wiring.sections[2].stop),
    }


def _discounted(start: Times, end: Times, since: Times, patience: Values | float) -> Floats:
    """The seconds from `start` to `end` that are after `since`. One that is `patience` after it counts half."""
    earlier, later = (np.log1p(np.maximum(at - since, 0) / patience) for at in (start, end))
    seconds: Floats = ((later - earlier) * patience / SECOND).astype(np.float32)
    return seconds


def _follow_ups(wiring: Wiring, edges: Edges) -> Times:
    """Only those that come before the next change."""
    ended = edges.after == 0
    later = edges.times[ended, None] + (np.array(wiring.settings.follow_ups) * SECOND).astype(np.int64)
    following: Times = later[later < np.append(edges.times[1:], -NEVER)[ended, None]]
    return following


def _phones(wiring: Wiring, phones: Snapshot, detectors: Snapshot, times: Times) -> tuple[Flags, Flags]:
    """After a door is used, a phone at home may be about to go missing, and one that is out may have let a guest in."""
    grace, stay = wiring.settings.phone_grace * SECOND, wiring.settings.guest_stay * SECOND
    last_door = detectors.rose[:, wiring.layout.outside_doors].max(axis=1, initial=NEVER, keepdims=True)
    ago = np.where(last_door > phones.since + grace, times[:, None] - last_door, -NEVER)
    return (phones.values == 1) & (ago >= grace), (phones.values == 0) & (ago >= stay)


def _outlasted(wiring: Wiring, now: Snapshot, fell: Times) -> Times:
    """A motion sensor that is on cannot report that someone has come back. It shows only by going off last."""
    layout, outlasted = wiring.layout, np.full(len(fell), NONE)
    steps = np.flatnonzero(np.append(layout.motion, False)[fell])
    if len(steps) and len(layout.places) > 1:
        rose, ended, rows = now.rose[steps], fell[steps], np.arange(len(steps))
        elsewhere = layout.detector_places != layout.detector_places[ended, None]
        still_on = (now.values[steps] == 1) & layout.motion & elsewhere & (wiring.holds <= wiring.holds[ended, None])
        latest = np.where(still_on, rose, NEVER).argmax(axis=1)
        outlasted[steps] = np.where(still_on[rows, latest] & (rose[rows, latest] < rose[rows, ended]), latest, NONE)
    return outlasted


def _open(wiring: Wiring, before: Snapshot, used: Flags, positions: Values, rose: Times) -> Flags:
    """A door that has just been used, or whose state is not known, holds no one in.

    But whoever is detected in a room after its door has shut did not leave through it.
    """
    layout = wiring.layout
    now_used = rose[:, None] == np.arange(used.shape[1])
    passable = np.ones((len(used), len(layout.places) + 1), dtype=bool)
    for place in np.unique(layout.detector_places[layout.room_doors]).tolist():
        here = layout.detector_places == place
        doors, seen = here & layout.room_doors, before.rose[:, here & ~layout.handled].max(axis=1, initial=NEVER)
        passed = now_used[:, doors] | (used & (seen[:, None] < before.last_on(seen + 1)))[:, doors]
        passable[:, place] = (passed | (positions[:, here[layout.room_doors]] != 0)).any(axis=1)
    if layout.exits:
        passable[:, -1] = (used | now_used | np.isnan(before.values))[:, layout.outside_doors].any(axis=1)
    return passable
