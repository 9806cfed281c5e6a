"""From signs to the odds that someone is there: the states' verdict, the rhythm, the labels' lesson, and memory."""

from dataclasses import dataclass

import numpy as np

from occupancy.estimator.events import HANDLED, INSIDE, SEEN
from occupancy.estimator.odds import log_odds
from occupancy.estimator.senses import Senses
from occupancy.estimator.signs import activity
from occupancy.estimator.states import States
from occupancy.readings import Times, Values

MEMORY_TICKS = 24
STICKINESS = 0.35
_FIRM = 0.35
_DOUBT = 4.5  # with the rhythm's limits, sensors that give odds of 5 to 1 always win
_HALFWAY = 3.0
# Above which value a sign of the triggers is proof. Whoever handled a door may have left through it.
_PROOFS = {SEEN: 1.0, HANDLED: _HALFWAY, INSIDE: 1.0}
_PROOF_ODDS = 2.2


@dataclass(frozen=True, slots=True)
class Lesson:
    """What labels add to the log-odds: a weight for the odds without them, and terms by state, sign and slot."""

    gain: float
    by_state: Values
    by_sign: Values
    centres: Values
    by_slot: Values


@dataclass(frozen=True, slots=True)
class Judge:
    """rhythm: log-odds by slot. proofs: for each of the last signs, one over the value above which it is proof."""

    states: States
    rhythm: Values
    proofs: Values
    lesson: Lesson | None = None

    def untaught(self, signs: Values, shares: Values, slots: Times) -> Values:
        odds = log_odds(self.states.occupied @ shares)
        return proven(tipped(odds, self.rhythm[slots]), signs, self.proofs)

    def odds(self, signs: Values, shares: Values, slots: Times) -> Values:
        odds = self.untaught(signs, shares, slots)
        if (lesson := self.lesson) is None:
            return odds
        taught: Values = lesson.gain * odds + lesson.by_state @ shares + lesson.by_slot[slots]
        return taught + lesson.by_sign @ centred(signs, lesson.centres)


def tipped(odds: Values, rhythm: Values) -> Values:
    """The rhythm counts fully in a doubt, and fades as the sensors grow sure, so that it cannot outvote them."""
    return odds + rhythm * np.exp(odds * odds / -_DOUBT)


def proofs_of(senses: Senses) -> Values:
    """Where there are gauges, they decide the second half of a timeout."""
    limits = _PROOFS | {SEEN: _HALFWAY} if senses.gauge_signs else _PROOFS
    return np.array([1 / limits[name] for name in senses.events.names])[:, None]


def proven(odds: Values, signs: Values, proofs: Values) -> Values:
    """Someone who is seen, or known to be inside, is there however rare that is in this room or at this hour."""
    if not len(proofs):
        return odds
    proof = np.fmax.reduce(signs[-len(proofs) :] * proofs, initial=1.0)
    np.maximum(odds, _PROOF_ODDS * np.log(proof), out=odds, where=proof > 1)
    return odds


def centred(signs: Values, centres: Values) -> Values:
    """A missing sign counts as its usual value."""
    levels: Values = np.fmax(activity(signs), 0.0) - centres[:, None] * (signs == signs)
    return levels


def memory(ticks: Times, odds: Values) -> Values:
    """What the odds up to each of these tick numbers add until the next: doubt keeps the last firm answer."""
    firm = np.abs(odds) > _FIRM
    last = np.maximum.accumulate(np.where(firm, np.arange(len(odds)), 0))
    return np.where(firm[last] & (ticks - ticks[last] < MEMORY_TICKS), STICKINESS * np.sign(odds[last]), 0.0)
