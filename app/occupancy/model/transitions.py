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
from occupancy.readings import Times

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
    def within(self) -> Floats:
        """(24, places, 3, 3): the rates between activities in one place."""
        movement = self.movement
        rates = np.zeros((24, len(self.layout.places), ACTIVITIES, ACTIVITIES), dtype=np.float32)
        rates[:, :, MOVING, STILL], rates[:, :, STILL, RESTING] = movement.settle, movement.doze
        rates[:, :, STILL, MOVING], rates[:, :, RESTING, MOVING] = movement.stir, movement.rouse * movement.wake
        return rates

    @cached_property
    def _spread(self) -> Floats:
        """`between` with a column for each state."""
        return np.ascontiguousarray(self.between[:, self.layout.state_places])

    @cached_property
    def blocks(self) -> tuple[Times, Times]:
        """Where `within` lies in a matrix of states."""
        states = np.arange(self.layout.states - 1).reshape(-1, ACTIVITIES)
        return states[:, :, None], states[:, None, :]

    def gates(self, steps: Steps, rows: Times) -> Floats:
        """(n, places + 1)"""
        return np.where(steps.open[rows], 1, self.movement.leak).astype(np.float32)

    def at(self, steps: Steps, emission: Emission, rows: Times) -> Transitions:
        layout, hours, gates = self.layout, hour_of_day(steps.slots[rows]), self.gates(steps, rows)
        seconds, within = steps.seconds[rows, None, None], self.within[hours]
        if layout.sleeps_shut:
            within[:, :, STILL, RESTING] *= ~steps.open[rows, :-1]
        pace = self.pace[hours] * gates[:, None, layout.state_places]
        going = (self.movement.going[hours] * gates[:, -1:]).astype(np.float32)
        total = pace * (self.between[:, :-1].sum(axis=1) + going[:, :, None] * self.between[:, -1])
        total[:, :, :-1] += within.sum(axis=3).reshape(len(rows), 1, -1)
        # People come home as often whether or not the door is used. While it is not, they have not.
        total[:, :, -1] = self.movement.coming[hours]
        decay = np.maximum(total * seconds, 1e-6)
        staying, lingering = np.exp(-decay), -np.expm1(-decay) / decay

        entries = np.zeros((len(rows), len(layout.places), ACTIVITIES), dtype=np.float32)
        entries[:, :, MOVING] = emission.announced[rows] + emission.hidden[rows] * seconds[:, 0]
        entries[:, :, STILL] = (1 - emission.watched[rows] - emission.hidden[rows]) * seconds[:, 0]
        pace[:, :, -1] *= emission.arriving[rows, None]
        columns = np.empty_like(pace)
        columns[:, :, :-1], columns[:, :, -1] = (
            (entries * gates[:, :-1, None]).reshape(len(rows), 1, -1),
            going * seconds[:, 0],
        )

        pulled = self._pulled(steps, rows)
        staying, lingering = staying * (1 - pulled), lingering * (1 - pulled)
        matrices = (pace * lingering)[..., None] * columns[:, :, None]
        matrices *= self._spread
        flows = within * seconds[..., None]
        flows[..., MOVING] = 0
        flows += within[..., MOVING, None] * entries[:, :, None]
        sources, targets = self.blocks
        matrices[:, :, sources, targets] = flows[:, None] * lingering[:, :, sources]
        matrices.reshape(*staying.shape[:2], -1)[:, :, :: layout.states + 1] += staying
        if layout.phones:
            matrices[:, :, :-1, -1] += pulled[:, :, :-1]
            matrices[:, :, -1, ACTIVITIES * layout.places.index(TOP) + STILL] += pulled[:, :, -1]
        return Transitions(matrices, staying, lingering * seconds, pulled)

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
