"""How likely each step's on/off readings are, for each activity in each place, against nobody being there."""

from dataclasses import dataclass

import numpy as np

from occupancy.model.layout import ACTIVITIES, MOVING, NOBODY, Floats, Layout
from occupancy.model.parameters import Detection
from occupancy.model.steps import ECHO, NONE, ON, Steps, pieces_of
from occupancy.readings import Values

_MOST_EVIDENCE = 14.0  # log-odds a step, so that the product for a pair fits a float32
_MOST_SEEN = 0.98


@dataclass(frozen=True, slots=True)
class Emission:
    """silence: (n, states) of the time since the last step. event: (n, states) of what happened at this one.

    Entries into a place are (n, places): the shares that a detector would have reported, and that one which is already
    on would have missed. announced: the weight, in seconds, of an entry that this step's event reported.
    arriving: (n,) a factor on that for someone who comes home, whom an outside door always reports.
    """

    silence: Floats
    event: Floats
    watched: Floats
    hidden: Floats
    announced: Floats
    arriving: Floats


def emission(layout: Layout, detection: Detection, steps: Steps, evidence: Values) -> Emission:
    """evidence: (n, places, 3) log-odds from numeric sensors, labels and overrides."""
    count, places = len(steps.times), layout.detector_places
    shape = (count, len(layout.places), ACTIVITIES)
    sees = (layout.in_place * detection.sees_entry[:, None]).astype(np.float32)
    sees *= _MOST_SEEN / np.maximum(sees.sum(axis=0), _MOST_SEEN)
    rises = _by_place(layout, detection.rise)
    falls = _by_place(layout, detection.fall[:, :NOBODY] - detection.fall[:, NOBODY:])
    silence = np.empty((count, layout.states - 1), dtype=np.float32)
    watched, hidden = np.empty((2, *shape[:2]), dtype=np.float32)
    for rows in pieces_of(count, len(places)):
        off = steps.states[rows] < ON
        silence[rows] = -(off @ rises) * steps.silent[rows, None] - steps.lasting[rows] @ falls
        watched[rows], hidden[rows] = off @ sees, (steps.states[rows] == ON) @ sees

    event, announced = evidence.copy(), np.zeros(shape[:2], dtype=np.float32)
    for detectors in (steps.rose, steps.outlasted):
        at = np.flatnonzero(detectors != NONE)
        which = detectors[at]
        background = detection.background[
            which, np.minimum(steps.states[at, which], ECHO) if detectors is steps.rose else ECHO
        ]
        rates = detection.rise[which] + background[:, None]
        event[at, places[which]] += np.log(rates / background[:, None])
        announced[at, places[which]] = detection.sees_entry[which] / rates[:, MOVING]
    at = np.flatnonzero(steps.fell != NONE)
    which = steps.fell[at]
    event[at, places[which]] += np.log(detection.fall[which, :NOBODY] / detection.fall[which, NOBODY:])

    arriving = np.append(np.where(layout.outside_doors, 1 / detection.sees_entry, 1), 1).astype(np.float32)[steps.rose]
    return Emission(_odds(silence), _odds(event.reshape(count, -1)), watched, hidden, announced, arriving)


def _by_place(layout: Layout, rates: Values) -> Floats:
    """From (detectors, 3) to (detectors, places × 3)."""
    return (layout.in_place[:, :, None] * rates[:, None]).reshape(len(rates), layout.states - 1).astype(np.float32)


def _odds(log_odds: Values | Floats) -> Floats:
    odds = np.ones((len(log_odds), log_odds.shape[1] + 1), dtype=np.float32)
    np.exp(log_odds.clip(-_MOST_EVIDENCE, _MOST_EVIDENCE), out=odds[:, :-1], casting="same_kind")
    return odds
