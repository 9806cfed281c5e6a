"""Learn a home's parameters from its own readings, by expectation and maximisation.

Every parameter is a rate, whose estimate is events over exposure. Its prior adds a few imagined events, which keeps the
states from drifting away from their meaning.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from occupancy.features.grid import hour_of_day
from occupancy.model.emission import emission
from occupancy.model.filter import Filter, Smoothed, activities, initial_belief, none_as_lively, side_by_side
from occupancy.model.hyperparameters import Hyperparameters
from occupancy.model.layout import ACTIVITIES, MOVING, NOBODY, RESTING, STILL, Layout
from occupancy.model.parameters import Detection, Movement, Parameters
from occupancy.model.steps import ECHO, ON, Steps
from occupancy.model.transitions import Dynamics
from occupancy.readings import Times, Values

_WEAK = 0.25  # the weight of a prior for what differs widely between homes
_APART = np.abs(np.arange(24)[:, None] - np.arange(24))
_NEARBY_HOURS = np.exp(-0.5 * (np.minimum(_APART, 24 - _APART) / 1.2) ** 2)


def learn(
    layout: Layout,
    prior: Parameters,
    settings: Hyperparameters,
    steps: Steps,
    evidence: Values,
    lanes: Times,
    parts: int,
    progress: Callable[[float], None],
) -> Parameters:
    """lanes: (2, n) the first and last step of each stretch to learn from.

    The early rounds only find the way, so each takes one of so many parts of the lanes. The last takes them all.
    """
    parameters, starts = prior, np.tile(initial_belief(layout), (lanes.shape[1], 1, 1, 1))
    every = np.arange(len(starts))
    shares = np.array_split(every, min(parts, len(every)))
    follows = np.flatnonzero(lanes[0, 1:] == lanes[1, :-1] + 1)
    for done in range(settings.rounds):
        chain = Filter(
            Dynamics(layout, parameters.movement, settings),
            steps,
            emission(layout, parameters.detection, steps, evidence),
        )
        own = every if done == settings.rounds - 1 else shares[done % len(shares)]
        counts, ends = Counts(chain), starts[own]
        for smoothed in chain.smooth(ends, side_by_side(*lanes[:, own])):
            counts.add(smoothed)
        carried = np.isin(own, follows)
        starts[own[carried] + 1] = ends[carried]
        parameters = Parameters(
            counts.movement(prior.movement, parameters.movement),
            counts.detection(prior.detection, parameters.detection),
        )
        progress((done + 1) / settings.rounds)
    return parameters


class Counts:
    """The expected events and exposures of one pass."""

    def __init__(self, chain: Filter) -> None:
        self._chain, self._layout, self._strength = chain, chain.layout, chain.dynamics.settings.prior_events
        steps, places = len(chain.steps.times), len(chain.layout.places)
        self._activities = np.zeros((steps, places, ACTIVITIES + 1), dtype=np.float32)
        self._entries = np.zeros((steps, places, 2), dtype=np.float32)  # into moving, and into still
        self._sums: dict[str, Values] = defaultdict(lambda: np.zeros(()))

    def add(self, smoothed: Smoothed) -> None:
        layout, dynamics, steps = self._layout, self._chain.dynamics, self._chain.steps
        rows, moves, flows, every = smoothed.rows, smoothed.moves, smoothed.made, np.ones(layout.states, np.float32)
        self._activities[rows] = activities(none_as_lively(layout, smoothed.beliefs).prod(axis=1))
        flat, cells = flows.reshape(*flows.shape[:2], -1), layout.together[0]
        stayed = flat[:, :, :: layout.states + 1] * moves.staying
        flows *= moves.matrices
        began = flows @ every
        heard = (steps.alive[rows] & (rows > 0))[:, None, None] * (moves.pulled == 0)
        weights = heard / ((began @ every)[..., None] + 1e-30)
        exposure = began * moves.exposure * weights

        flat[:, :, :: layout.states + 1] -= stayed
        within = (flat.take(cells, axis=2) * weights.take(cells // layout.states, axis=2)).sum(axis=1)
        within = within.reshape(len(rows), -1, ACTIVITIES, ACTIVITIES)
        flat[:, :, cells] = 0
        flows *= weights[..., None]
        entered = (every @ flows).sum(axis=1)[:, :-1].reshape(len(rows), -1, ACTIVITIES)
        self._entries[rows] = (entered + within[:, :, STILL] + within[:, :, RESTING])[..., :RESTING]

        hours, gates = hour_of_day(steps.slots[rows]), dynamics.gates(steps, rows)
        by_hour = np.eye(24, dtype=np.float32)[hours].T
        paced = exposure * dynamics.pace[hours] * gates[:, None, layout.state_places]
        going = dynamics.movement.going[hours] * gates[:, -1:]
        left, departed = flows[..., :-1] @ every[:-1], flows[..., -1]
        due_to_leave, due_to_depart = paced * dynamics.between[:, :-1].sum(axis=1), paced * dynamics.between[:, -1]
        due_to_depart *= going[..., None]
        actual, due = (left + departed).sum(axis=1), (due_to_leave + due_to_depart).sum(axis=1)
        shut = ~steps.open[rows][:, layout.state_places]
        outside = np.stack([departed.sum(axis=(1, 2)), due_to_depart.sum(axis=(1, 2))], axis=1)
        for name, value in {
            "routes": flows.sum(axis=(0, 1)),
            "leave": np.stack([left.sum(axis=(0, 1)), due_to_leave.sum(axis=(0, 1))]),
            "depart": np.stack([departed.sum(axis=(0, 1)), due_to_depart.sum(axis=(0, 1))]),
            "going": by_hour @ np.stack([departed.sum(axis=2), due_to_depart.sum(axis=2)]),
            "coming": by_hour @ np.stack([left[:, :, -1], exposure[:, :, -1]]),
            "out": by_hour @ np.stack([actual, due]),
            "within": np.tensordot(by_hour, within, 1),
            "time": by_hour @ exposure.sum(axis=1)[:, :-1],
            "shut": np.stack([(actual * shut).sum(axis=0), (due * shut).sum(axis=0)]),
            "shut_outside": shut[:, -1] @ outside,
        }.items():
            self._sums[name] = self._sums[name] + value

    def movement(self, prior: Movement, present: Movement) -> Movement:
        sums, places = self._sums, len(self._layout.places)
        within, time = sums["within"], sums["time"].reshape(24, places, ACTIVITIES)
        stirred = within[..., :RESTING].sum(axis=3)
        starts = np.arange(0, self._layout.states, ACTIVITIES)
        routes = np.add.reduceat(np.add.reduceat(sums["routes"], starts, axis=0), starts, axis=1)[:, :-1]
        routes += 2 * self._strength * prior.route
        leak = np.add.reduceat(sums["shut"], starts, axis=1)
        leak[:, -1] = sums["shut_outside"]
        woke = sums["out"][:, :, RESTING::ACTIVITIES] + [
            stirred[..., RESTING],
            time[..., RESTING] * present.rouse * present.wake,
        ]
        return Movement(
            leave=self._scaled(prior.leave, present.leave, *sums["leave"][:, :-1].reshape(2, places, -1)),
            route=routes / np.maximum(routes.sum(axis=1, keepdims=True), 1e-12),
            depart=self._scaled(prior.depart, present.depart, *sums["depart"][:, :-1].reshape(2, places, -1)),
            going=self._shaped(prior.going, present.going, *sums["going"]),
            coming=self._hourly(prior.coming, *sums["coming"]),
            settle=self._rate(prior.settle, within[..., MOVING, STILL].sum(axis=0), time[..., MOVING].sum(axis=0)),
            stir=self._rate(prior.stir, stirred[..., STILL].sum(axis=0), time[..., STILL].sum(axis=0)),
            rouse=self._rate(
                prior.rouse, stirred[..., RESTING].sum(axis=0), (time[..., RESTING] * present.wake).sum(axis=0)
            ),
            doze=self._hourly(prior.doze, within[..., STILL, RESTING], time[..., STILL]),
            wake=self._shaped(prior.wake, present.wake, *woke),
            leak=np.minimum(self._rate(prior.leak, leak[0], leak[1] / present.leak, _WEAK), 1),
        )

    def detection(self, prior: Detection, present: Detection) -> Detection:
        steps, places = self._chain.steps, self._layout.detector_places
        rose, waited, fell, lasted, false, idle = np.zeros((6, len(places), ACTIVITIES + 1))
        seen, entries = np.zeros((2, len(places)))
        for index, place in enumerate(places.tolist()):
            after, states = self._activities[:, place], steps.states[:, index]
            before, waiting = after[steps.parents], (states < ON) * steps.silent * (after.sum(axis=1) > 0)
            waited[index], lasted[index] = waiting @ before, steps.lasting[:, index] @ before
            fell[index] = after[steps.fell == index].sum(axis=0)
            at = np.flatnonzero(steps.rose == index)
            announced = self._entries[at, place, MOVING]
            shares = after[at]
            shares[:, MOVING] = np.maximum(shares[:, MOVING] - announced, 0)
            contexts = np.minimum(states[at], ECHO)
            rates = np.append(present.rise[index], 0)
            own = shares * rates / (rates + present.background[index, contexts, None])
            rose[index] = own.sum(axis=0)
            false[index] = np.bincount(contexts, (shares - own).sum(axis=1), NOBODY + 1)
            idle[index] = np.bincount(np.minimum(states, ON), waiting, ON + 1)
            seen[index], entries[index] = announced.sum(), (states < ON) @ self._entries[:, place].sum(axis=1)
        fall = self._rate(prior.fall, fell, lasted)
        fixed = self._layout.handled | self._layout.motion  # these go off by a timer of their own
        # What an exit says, and that a detector speaks for people and not against them, is not open to learning.
        exits, rise = self._layout.outside_doors, self._rate(prior.rise, rose[:, :NOBODY], waited[:, :NOBODY])
        rise[exits, STILL:] = prior.rise[exits, STILL:]
        fall[:, NOBODY] = fall.max(axis=1)
        background = self._rate(prior.background, false[:, :NOBODY], idle[:, :NOBODY], _WEAK)
        background[exits] = prior.background[exits]
        sees = (seen + 2 * self._strength * prior.sees_entry) / (entries + 2 * self._strength)
        return Detection(
            rise=rise,
            background=np.minimum(background, 1 / self._chain.dynamics.settings.false_alarms_apart),
            fall=np.where(fixed[:, None], prior.fall, fall),
            sees_entry=np.where(exits, prior.sees_entry, np.minimum(sees, 0.98)),
        )

    def _rate(self, prior: Values, events: Values, exposure: Values, weight: float = 1.0) -> Values:
        """The mean of a Gamma posterior."""
        imagined = weight * self._strength
        rate: Values = prior * (events + imagined) / (prior * exposure + imagined)
        return rate

    def _scaled(self, prior: Values, present: Values, events: Values, due: Values) -> Values:
        """due: the events that the present value would give."""
        return self._rate(prior, events, due / np.maximum(present, 1e-30))

    def _hourly(self, prior: Values, events: Values, exposure: Values) -> Values:
        """The prior's daily shape is first scaled as a whole, and then bent by the events around each hour."""
        level = prior * self._rate(np.ones(()), events.sum(axis=0), (prior * exposure).sum(axis=0))
        return level * self._rate(np.ones(()), _NEARBY_HOURS @ events, _NEARBY_HOURS @ (level * exposure))

    def _shaped(self, prior: Values, present: Values, events: Values, due: Values) -> Values:
        """A factor by hour. Its level is another parameter's to learn, and learning it twice would overshoot."""
        due = due * (events.sum(axis=0) + 1) / (due.sum(axis=0) + 1)
        exposure = due / np.maximum(present, 1e-30)
        return prior * self._rate(np.ones(()), _NEARBY_HOURS @ events, _NEARBY_HOURS @ (prior * exposure))
