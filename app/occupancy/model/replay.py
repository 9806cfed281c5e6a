"""Run the model through a home's history. Live answers and batches both come from `advance`.

So that an answer needs only recent readings, and a restart changes nothing, the filter starts afresh once a day. Each
run begins at four in the morning, takes over at four in the afternoon, and answers until the next one does.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from occupancy.features.grid import TICK
from occupancy.model.decision import Branches, Chain, Decision, Memory, Readout
from occupancy.model.emission import emission
from occupancy.model.evidence import gather, observe_ticks, override_starts
from occupancy.model.filter import Filter, initial_belief, side_by_side
from occupancy.model.history import History
from occupancy.model.layout import Flags, Floats
from occupancy.model.model import Model
from occupancy.model.room import Observation
from occupancy.model.situation import Situation
from occupancy.model.steps import build_steps
from occupancy.model.summary import EMPTY, PEOPLE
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
class Filtered:
    """All that does not depend on the numbers at the moments asked about. Arrays have a row for each.

    memory: of the last step before it. held: the fields of `Readout` at its tick. people: if there are any.
    odds: the filter's own log-odds. known: see `History.known`. heard: by space, whether an on/off sensor is.
    last: where the last run stood at its last step.
    """

    times: Times
    slots: Times
    situation: Situation
    memory: Memory
    held: Values
    people: Values
    odds: Values
    alive: Flags
    known: Flags
    heard: Flags
    last: Checkpoint


@dataclass(frozen=True, slots=True)
class Outcome:
    """observed: the rooms that the answers wanted rest on. The others' numbers may be a few minutes old."""

    filtered: Filtered
    observed: Mapping[str, Observation]
    decision: Decision


def run_starts(model: Model, times: Times) -> Times:
    """When the run began that answers for each time. Daylight saving is left aside."""
    dawn = _DAWN - model.layout.clock.utc_offset(model.window[1] if model.window else 0) // TICK * TICK
    return (times - WARM_UP - dawn) // DAY * DAY + dawn


def replay(history: History, asked: Times, keys: Collection[str]) -> Iterator[Outcome]:
    """A few days at a time. asked: ascending. keys: the spaces whose answers are wanted."""
    starts = run_starts(history.model, asked)
    for group in day_groups(history, starts):
        start = Checkpoint.fresh(history.model, int(starts[group][0]))
        filtered = advance(history, start, starts[group], asked[group])
        observed = {room: history.observe(room, asked[group]) for room in history.model.rooms_behind(keys)}
        yield conclude(history, filtered, observed)


def replayed_odds(history: History, times: Times, key: str) -> Values:
    """The model's own log-odds, before any hold or override."""
    (asked, which), column = np.unique(times, return_inverse=True), history.model.keys.index(key)
    return np.concatenate([[], *(part.decision.odds[:, column] for part in replay(history, asked, [key]))])[which]


def day_groups(history: History, starts: Times) -> Iterator[slice]:
    """Of ascending starts, those on days in a row, and few enough to work on at once."""
    days = int(np.clip(_SIGNALS_AT_ONCE // (len(history.wiring.channels) + len(history.model.keys)), 2, 32))
    edges = np.flatnonzero((np.diff(starts) > DAY) | (np.diff((starts - starts[:1]) // (days * DAY)) > 0)) + 1
    return (slice(a, b) for a, b in zip([0, *edges], [*edges, len(starts)], strict=True) if a < b)


def prepare(
    history: History, start: int, end: int, asked: Times, ticks: Mapping[str, Observation] | None = None
) -> tuple[Filter, Mapping[str, Observation]]:
    model = history.model
    steps = build_steps(
        history.lookout, history.signals, model.layout.clock, start, end, asked, override_starts(history)
    )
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
    rows, offsets = taken.T[used], np.append(0, np.cumsum(lasts - firsts + 1))
    sequence, parents = Chain(np.isin(np.arange(len(rows)), offsets)[:, None]), offsets[lane] + turns
    held = Readout.blank(int(asked[-1]) // TICK - start.at // TICK + 1, len(history.model.keys))
    _fill(held, history, ticks)
    past = history.decider.decide(
        sequence,
        history.assessor(steps, rows, summary.swapaxes(0, 1)[used]),
        Readout._make(held[:, steps.times[rows] // TICK - start.at // TICK]),
        start.memory,
    )
    memory = Memory._make(sequence.at(parents, *both) for both in zip(past.memory, start.memory, strict=True))
    questions, known, empty = slice(steps.chain, None), history.known(asked), answers[:, EMPTY].astype(float)
    return Filtered(
        asked,
        steps.slots[questions],
        history.assessor(steps, questions, answers),
        memory,
        held[:, asked // TICK - start.at // TICK],
        np.maximum(answers[:, PEOPLE] / np.maximum(1 - empty, 1e-6), 1),
        np.log((1 + 1e-4 - empty) / (empty + 1e-4)),
        steps.alive[questions],
        known,
        known @ history.wiring.tells_of,
        Checkpoint(int(steps.times[lasts[-1]]), ends[-1], Memory._make(column[-1] for column in memory)),
    )


def conclude(history: History, filtered: Filtered, observed: Mapping[str, Observation]) -> Outcome:
    readout = filtered.held.copy()
    _fill(readout, history, observed)
    decision = history.decider.decide(Branches(), filtered.situation, Readout._make(readout), filtered.memory)
    return Outcome(filtered, observed, decision)


def _fill(readout: Values, history: History, observed: Mapping[str, Observation]) -> None:
    for key, observation in observed.items():
        readout[:, :, history.model.keys.index(key)] = observation.readout
