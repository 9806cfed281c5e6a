"""A sign of people: one number from one gauge, 0 at rest and 1 where someone is as likely as no one."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from occupancy.estimator.gauges import Past
from occupancy.readings import Values

_SOFTNESS = 1.8
EVEN = 1 / (1 + _SOFTNESS)  # the activity of a sign of 1


class Shape(StrEnum):
    LEVEL = "level"  # above its rest
    RISE = "rise"  # above the last hour and a half
    LIFT = "lift"  # above the last half day
    FLUX = "flux"  # restless, either way


class Mix(NamedTuple):
    """The weight of the present value, and of each part of `Past`."""

    now: float = 0.0
    recent: float = 0.0
    earlier: float = 0.0
    usual: float = 0.0
    baseline: float = 0.0
    flux: float = 0.0


@dataclass(frozen=True, slots=True)
class Sign:
    """(mix · terms − zero) / even. trust: what such a sign is worth before the space's own data has spoken."""

    gauge: int
    shape: Shape
    mix: Mix
    trust: float
    zero: float = 0.0
    even: float = 1.0

    def line(self, past: Past) -> tuple[Values, Values]:
        """Until the next tick, the sign is the gauge's present value times the first, plus the second.

        Without history a level takes the present value for the means, and other shapes are unknown.
        """
        gain, offset = np.full(len(past.flux), self.mix.now, float), np.full(len(past.flux), -self.zero, float)
        for weight, term in zip(self.mix[1:], past, strict=True):
            if weight and self.shape is Shape.LEVEL:
                unknown = np.isnan(term)
                gain[unknown] += weight
                offset += weight * np.where(unknown, 0.0, term)
            elif weight:
                offset += weight * term
        return gain / self.even, offset / self.even


def activity(signs: Values) -> Values:
    """Signs on a scale from 0 to 1, so that a crowd does not outweigh everything else."""
    return signs / (signs + _SOFTNESS)
