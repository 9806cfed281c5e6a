"""Each walker's chance of going from one state to another in a step.

An entry that a detector would have reported can happen only at a step where it did. So people seldom change rooms
unseen, and one event next door is enough to move them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from occupancy.features.grid import hour_of_day
from occupancy.model.emission import Emission
from occupancy.model.hyperparameters import Hyperparameters
from occupancy.model.layout import ACTIVITIES, MOVING, RESTING, STILL, TOP, Floats, Layout
from occupancy.model.parameters import Movement
from occupancy.model.priors import NIGHT
from occupancy.model.steps import Steps
from occupancy.readings import Times, Values

_AT_A_PHONES_CHANGE = 0.9
_SLEEPER_FOLLOWS = 0.01  # a phone that drops off the network at night has not gone out


@dataclass(frozen=True, slots=True)
class Transitions:
    """For n steps and W walkers. matrices: (n, W, states, states), from row to column.

    The rest is for learning. staying: (n, W, states) the part of the diagonal where nothing happened.
    exposure: (n, W, states) the seconds spent in a state that the step began in.
    pulled: the share that followed a phone.
    """

    matrices: Floats
    staying: Floats
    exposure: Floats
    pulled: Floats


@dataclass(frozen=True)
class Dynamics:
    """`Movement`, arranged by state."""

    layout: Layout
    movement: Movement
    settings: Hyperparameters

    @cached_property
    def between(self) -> Floats:
        """(states, places + 1): the rates into each other place and away, before the factors of hour and doors."""
        layout, movement = self.layout, self.movement
        speed = np.append(movement.leave.ravel(), 1.0)[:, None]
        rates = np.column_stack([speed * movement.route[layout.state_places], np.append(movement.depart.ravel(), 0)])
        return rates.astype(np.float32)

    @cached_property
    def pace(self) -> Floats:
        """(24, walkers, states): the factor on leaving each state."""
        pace = np.ones((24, 2 * self.layout.pairs, self.layout.states), dtype=np.float32)
        pace[:, :, RESTING::ACTIVITIES] = self.movement.wake[:, None]
        pace[:, :, -1] = self.movement.coming
        return pace

    @cached_property
    def _stirring(self) -> Floats:
        """(24, states): the rate at which someone begins to move without leaving."""
        return self._by_state({STILL: self.movement.stir, RESTING: self.movement.rouse * self.movement.wake})

    @cached_property
    def _calming(self) -> Floats:
        """(24, states): the rate into the next calmer activity."""
        return self._by_state({MOVING: self.movement.settle, STILL: self.movement.doze})

    def _by_state(self, by_activity: dict[int, Values]) -> Floats:
        rates = np.zeros((24, self.layout.states), dtype=np.float32)
        for activity, rate in by_activity.items():
            rates[:, activity:-1:ACTIVITIES] = rate
        return rates

    @cached_property
    def _onward(self) -> Floats:
        """(states,): the rate into any other place."""
        return np.asarray(self.between[:, :-1].sum(axis=1))

    @cached_property
    def _spread(self) -> Floats:
        """`between` with a column for each state."""
        return np.ascontiguousarray(self.between[:, self.layout.state_places])

    def gates(self, steps: Steps, rows: Times) -> Floats:
        """(n, places + 1)"""
        return np.where(steps.open[rows], 1, self.movement.leak).astype(np.float32)

    def at(self, steps: Steps, emission: Emission, rows: Times) -> Transitions:
        layout, hours, gates = self.layout, hour_of_day(steps.slots[rows]), self.gates(steps, rows)
        seconds, stirring, calming = steps.seconds[rows, None], self._stirring[hours], self._calming[hours]
        if layout.sleeps_shut:
            calming[:, STILL:-1:ACTIVITIES] *= ~steps.open[rows, :-1]
        passable = gates.take(layout.state_places, axis=1)
        pace = self.pace[hours] * passable[:, None]
        going = (self.movement.going[hours] * gates[:, -1:]).astype(np.float32)
        total = pace * (self._onward + going[:, :, None] * self.between[:, -1]) + (stirring + calming)[:, None]
        # People come home as often whether or not the door is used. While it is not, they have not.
        total[:, :, -1] = self.movement.coming[hours]
        decay = np.maximum(total * seconds[:, None], 1e-6)
        pulled = self._pulled(steps, rows)
        staying, lingering = np.exp(-decay) * (1 - pulled), np.expm1(-decay) / decay * (pulled - 1)

        entries, hidden = np.zeros_like(passable), emission.hidden[rows]
        entries[:, MOVING:-1:ACTIVITIES] = emission.announced[rows] + hidden * seconds
        entries[:, STILL:-1:ACTIVITIES] = (1 - emission.watched[rows] - hidden) * seconds
        pace[:, :, -1] *= emission.arriving[rows, None]
        columns = (entries * passable)[:, None].repeat(pace.shape[1], axis=1)
        columns[:, :, -1] = going * seconds

        matrices = np.einsum("nwi,nwj->nwij", pace * lingering, columns)
        matrices *= self._spread
        cells, flat = layout.together[0], matrices.reshape(*staying.shape[:2], -1)
        sources, targets = np.divmod(cells, layout.states)
        within = stirring.take(sources, axis=1) * entries.take(targets, axis=1)
        within += (calming * seconds).take(sources, axis=1) * (targets == sources + 1)
        flat[:, :, cells] = within[:, None] * lingering.take(sources, axis=2)
        flat[:, :, :: layout.states + 1] += staying
        if layout.phones:
            matrices[:, :, :-1, -1] += pulled[:, :, :-1]
            matrices[:, :, -1, ACTIVITIES * layout.places.index(TOP) + STILL] += pulled[:, :, -1]
        return Transitions(matrices, staying, lingering * seconds[:, None], pulled)

    def _pulled(self, steps: Steps, rows: Times) -> Floats:
        """The share of each state that follows its walker's phone, out of the home or into it."""
        layout = self.layout
        pulled = np.zeros((len(rows), 2 * layout.pairs, layout.states), dtype=np.float32)
        if phones := len(layout.phones):
            share = -np.expm1(-steps.seconds[rows, None] / self.settings.phone_lag)
            share = np.where(steps.phone_moved[rows], _AT_A_PHONES_CHANGE, share)
            night = NIGHT[hour_of_day(steps.slots[rows]), None, None] > 0.5
            follows = np.where(night & (layout.state_activities[:-1] == RESTING), _SLEEPER_FOLLOWS, 1)
            pulled[:, :phones, :-1] = (share * steps.out[rows])[..., None] * follows
            pulled[:, :phones, -1] = share * steps.home[rows]
        return pulled
