"""Run the model through a home's history. Live answers and batches both come from `advance`.

So that an answer needs only recent readings, and a restart changes nothing, the filter starts afresh once a day. Each
run begins at four in the morning, takes over at four in the afternoon, and answers until the next one does.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields

import numpy as np

from occupancy.features.grid import TICK, utc_offset
from occupancy.model.decision import Decision, Memory, Outlook, Readout, Sequence
from occupancy.model.emission import emission
from occupancy.model.evidence import gather, observe_ticks, override_starts
from occupancy.model.filter import Filter, initial_belief, side_by_side
from occupancy.model.history import History
from occupancy.model.layout import Flags, Floats
from occupancy.model.model import Model
from occupancy.model.room import Observation
from occupancy.model.sightings import Sightings
from occupancy.model.steps import Steps, build_steps
from occupancy.model.summary import PEOPLE
from occupancy.readings import DAY, HOUR, Times, Values

_DAWN, WARM_UP = 4 * HOUR, 12 * HOUR
_SIGNALS_AT_ONCE = 200  # days × on/off sensors


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Where a run stood at a tick."""

    at: int
    belief: Floats
    memory: Memory

    @classmethod
    def fresh(cls, model: Model, at: int) -> "Checkpoint":
        return cls(at, initial_belief(model.layout), Memory.fresh(len(model.keys)))


@dataclass(frozen=True, slots=True)
class Outcome:
    """(n, spaces), but for `alive`, which is (n,). See `Decision`. filtered: the filter's own log-odds."""

    odds: Values
    probability: Values
    causes: Times
    active: Times
    occupied: Flags
    since: Times
    settled: Flags
    asleep: Flags
    people: Values
    filtered: Values
    alive: Flags

    def take(self, rows: Times) -> "Outcome":
        return Outcome(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, slots=True)
class Filtered:
    """The filter's part of a run. rows: the step of each row of `sequence`. summary: (rows, 5, spaces).

    beliefs: at each question. held: the rooms as they were at each row's tick.
    """

    steps: Steps
    rows: Times
    sequence: Sequence
    summary: Floats
    held: Readout
    last_belief: Floats


def run_starts(model: Model, times: Times) -> Times:
    """When the run began that answers for each time. Daylight saving is left aside."""
    dawn = _DAWN - utc_offset(0 if model.window is None else model.window[1] // HOUR, model.timezone) // TICK * TICK
    return (times - WARM_UP - dawn) // DAY * DAY + dawn


def replay(history: History, times: Times, keys: Collection[str]) -> Outcome:
    """keys: the spaces whose answers are wanted. The others' may be a few minutes old."""
    asked, which = np.unique(times, return_inverse=True)
    starts, parts = run_starts(history.model, asked), []
    for group in day_groups(history, starts):
        start = Checkpoint.fresh(history.model, int(starts[group][0]))
        filtered = advance(history, start, starts[group], asked[group])
        observed = {room: history.observe(room, asked[group]) for room in history.model.rooms_in(keys)}
        parts.append(conclude(history, filtered, start.memory, observed))
    if not parts:
        return replay(history, np.zeros(1, dtype=np.int64), keys).take(which)
    return Outcome(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Outcome))).take(
        which
    )


def day_groups(history: History, starts: Times) -> Iterator[slice]:
    """Of ascending starts, those on days in a row, and few enough to work on at once."""
    days = int(np.clip(_SIGNALS_AT_ONCE // (len(history.wiring.channels) + len(history.model.keys)), 2, 32))
    edges = np.flatnonzero((np.diff(starts) > DAY) | (np.diff((starts - starts[:1]) // (days * DAY)) > 0)) + 1
    return (slice(a, b) for a, b in zip([0, *edges], [*edges, len(starts)], strict=True) if a < b)


def prepare(
    history: History, start: int, end: int, asked: Times, ticks: Mapping[str, Observation] | None = None
) -> tuple[Filter, Mapping[str, Observation]]:
    model = history.model
    steps = build_steps(history.lookout, history.signals, model.timezone, start, end, asked, override_starts(history))
    ticks = observe_ticks(history, start, end) if ticks is None else ticks
    heard = emission(model.layout, model.parameters.detection, steps, gather(history, steps, ticks))
    return Filter(model.dynamics, steps, heard), ticks


def advance(
    history: History, start: Checkpoint, starts: Times, asked: Times, ticks: Mapping[str, Observation] | None = None
) -> Filtered:
    """asked: ascending. starts: for each, when its run begins with the belief of `start`, which is the earliest.

    ticks: from `observe_ticks`, if the caller has them already.
    """
    chain, ticks = prepare(history, start.at, int(asked[-1]), asked, ticks)
    steps, summarise = chain.steps, history.summariser
    begins, lane = np.unique(starts, return_inverse=True)
    firsts, branches = steps.last_at(begins), steps.parents[steps.chain :]
    lasts = branches[lane.searchsorted(np.arange(len(begins)), side="right") - 1]
    taken = side_by_side(firsts, lasts)
    turns = branches - firsts[lane]

    summary = np.empty((*taken.shape, PEOPLE + 1, len(history.model.keys)), dtype=np.float32)
    answers, ends = np.empty((len(asked), *summary.shape[2:]), np.float32), start.belief[None].repeat(len(begins), 0)
    moves, at_once = taken.copy(), chain.lanes_at_once()
    moves[0] = 0
    for done, lanes, block in chain.forward(ends, moves):
        summary[done : done + len(block.rows), lanes] = summarise(block.beliefs)
        due = np.flatnonzero((turns >= done) & (turns < done + len(block.rows)))
        for some in (due[first : first + at_once] for first in range(0, len(due), at_once)):
            before = block.beliefs[turns[some] - done, lanes.searchsorted(lane[some])]
            answers[some] = summarise(chain.block(before, steps.chain + some[None]).beliefs[0])

    used = (np.arange(len(taken))[:, None] <= lasts - firsts).T
    offsets = np.append(0, np.cumsum(lasts - firsts + 1))
    rows = np.concatenate([taken.T[used], steps.chain + np.arange(len(asked))])
    first_rows = np.zeros(len(rows), dtype=bool)
    first_rows[offsets[:-1]] = True
    parents = np.concatenate([np.arange(offsets[-1]) - ~first_rows[: offsets[-1]], offsets[lane] + turns])
    sequence = Sequence(steps.times[rows], parents, int(offsets[-1]), first_rows)
    held = Readout.blank(len(rows), len(history.model.keys))
    for key, observed in ticks.items():
        _fill(held, history, key, observed, slice(None), sequence.times // TICK - start.at // TICK)
    return Filtered(
        steps,
        rows,
        sequence,
        np.concatenate([summary.swapaxes(0, 1)[used], answers]),
        Readout(*held),
        ends[-1],
    )


def decide(history: History, filtered: Filtered, memory: Memory, observed: Mapping[str, Observation]) -> Decision:
    readout = np.array(filtered.held)
    for key, observation in observed.items():
        _fill(readout, history, key, observation, slice(filtered.sequence.chain, None), slice(None))
    slots, out = filtered.steps.slots[filtered.rows], filtered.steps.out[filtered.rows]
    sightings = Sightings._make(column[filtered.rows] for column in filtered.steps.sightings)
    home, revived = filtered.steps.home[filtered.rows], filtered.steps.revived[filtered.rows]
    outlook = Outlook(home.sum(axis=1) > 0, out.all(axis=1) & (out.shape[1] > 0), revived)
    return history.decider.decide(
        filtered.sequence, slots, outlook, sightings, filtered.summary, Readout(*readout), memory
    )


def conclude(history: History, filtered: Filtered, memory: Memory, observed: Mapping[str, Observation]) -> Outcome:
    decision, asked = decide(history, filtered, memory, observed), slice(filtered.sequence.chain, None)
    summary, remembered = filtered.summary[asked], decision.memory
    return Outcome(
        decision.odds[asked],
        decision.probability[asked],
        decision.causes[asked],
        decision.active[asked],
        remembered.occupied[asked],
        remembered.since[asked],
        remembered.settled[asked],
        remembered.asleep[asked],
        summary[:, PEOPLE] / np.maximum(1 - summary[:, 0], 1e-6),
        np.log((1 + 1e-4 - summary[:, 0].astype(float)) / (summary[:, 0] + 1e-4)),
        filtered.steps.alive[filtered.steps.chain :],
    )


def _fill(
    readout: Values, history: History, key: str, observed: Observation, rows: slice, source: Times | slice
) -> None:
    column = history.model.keys.index(key)
    readout[:, rows, column] = [field[source] for field in observed.readout]
