"""The search for the number of components: split while the bound rises, and remove what splitting left redundant."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from occupancy.mixture.density import Floats
from occupancy.mixture.inference import State, ascend, expect, responsibilities
from occupancy.mixture.model import Outcome, Split
from occupancy.mixture.rows import Rows
from occupancy.mixture.splitting import Trial, try_splits

MOVES_PER_COMPONENT = 6
MAX_STATES = 100
TOLERANCE = 0.5  # nats, far below the price of a component
LEAST_GAIN_SHARE = 0.25  # Once half of max_components is taken, weaker splits wait, so that the best get the rest.
HASTE = 0.1  # After a split, refining stops at this share of its gain: the next split will move things again.
WORTHWHILE = 10  # tolerances. An exchange that gains less may only have refined the same components further.
REDUNDANT = 2.0  # nats a row. A component that costs more than this to lose has no neighbour to take its rows.


@dataclass
class Search:
    cap: float
    max_components: int
    on_move: Callable[[Rows, State], None]
    splits: list[Split] = field(default_factory=list)

    def run(self, rows: Rows, state: State) -> tuple[State, bool]:
        """The best state found, and whether the search ended because no move was left."""
        state = self._refined(rows, state)
        for _ in range(MOVES_PER_COMPONENT * self.max_components):
            self.on_move(rows, state)
            room = self.max_components - len(state)
            better = self._split(rows, state, room) if room else None
            if better is None:
                state = self._refined(rows, state)
                better = self._remove(rows, state) or self._exchange(rows, state)
            if better is None:
                return state, True
            state = better
        return state, False

    def _split(self, rows: Rows, state: State, room: int) -> State | None:
        for trials in try_splits(rows, state, self.cap):
            # A component can hold under several cuts, of which the best counts.
            best = {trial.component: trial for trial in sorted(trials, key=lambda trial: trial.gain) if trial.holds}
            holding = sorted(best.values(), key=lambda trial: -trial.gain)
            share = LEAST_GAIN_SHARE if len(state) + len(holding) > self.max_components / 2 else 0.0
            chosen = [trial for trial in holding[:room] if trial.gain >= share * holding[0].gain]
            # Each held alone. Two neighbours may have gained from the same rows, so the whole must rise too.
            while chosen and (grown := self._with_children(rows, state, chosen)).bound <= state.bound:
                chosen = chosen[: len(chosen) // 2]
            for trial in trials:
                outcome = _outcome(trial, trial in chosen)
                self.splits.append(Split(trial.component, len(state), outcome, trial.gain))
            if chosen:
                return grown
        return None

    def _with_children(self, rows: Rows, state: State, trials: list[Trial]) -> State:
        kept = np.delete(np.arange(len(state)), [trial.component for trial in trials])
        weights, posterior = state.weights[kept], state.posterior[kept]
        for trial in trials:
            weights, posterior = np.append(weights, trial.weights), posterior.joined(trial.children)
        return self._refined(rows, expect(rows, weights, posterior), HASTE * sum(trial.gain for trial in trials))

    def _remove(self, rows: Rows, state: State) -> State | None:
        """An early cut can run through a true group and leave it two components, which no later split mends."""
        if len(state) == 1:
            return None
        losses = _removal_losses(rows, state)
        if losses.min() > REDUNDANT:
            return None
        smaller = self._refined(rows, _without(rows, state, int(losses.argmin())), to_beat=state.bound)
        return smaller if smaller.bound > state.bound else None

    def _exchange(self, rows: Rows, state: State) -> State | None:
        """With no room left, the first splits need not be the best: make one more, and give up the least missed."""
        if not 1 < len(state) == self.max_components or (other := self._split(rows, state, 1)) is None:
            return None
        if len(other) > len(state):
            other = max((_without(rows, other, j) for j in range(len(other))), key=lambda smaller: smaller.bound)
        other = self._refined(rows, other, to_beat=state.bound)
        return other if other.bound > state.bound + WORTHWHILE * _tolerance(rows) else None

    def _refined(self, rows: Rows, state: State, tolerance: float = 0.0, to_beat: float = -np.inf) -> State:
        for better in islice(ascend(rows, state, self.cap, max(tolerance, _tolerance(rows))), MAX_STATES):
            rise, state = abs(better.bound - state.bound), better
            if state.bound + 5 * rise < to_beat:
                break
        return state


def _tolerance(rows: Rows) -> float:
    return max(TOLERANCE, 1e-4 * rows.total)


def _without(rows: Rows, state: State, component: int) -> State:
    kept = np.delete(np.arange(len(state)), component)
    return expect(rows, state.weights[kept] / state.weights[kept].sum(), state.posterior[kept])


def _removal_losses(rows: Rows, state: State) -> Floats:
    """How far the bound would fall, for each row that a component holds, were it removed and nothing refitted: (M,)."""
    r, _ = responsibilities(rows, state)
    others = np.log(np.maximum(1.0 - r, 1e-15)) @ rows.weights
    renormalised = rows.total * np.log(np.maximum(1.0 - state.weights, 1e-15))
    losses: Floats = (renormalised - others - state.posterior.divergence) / state.statistics.totals
    return losses


def _outcome(trial: Trial, accepted: bool) -> Outcome:
    if trial.holds:
        return "accepted" if accepted else "postponed"
    by_survivors: tuple[Outcome, ...] = ("both_died", "one_died", "no_gain")
    return by_survivors[trial.survivors]
