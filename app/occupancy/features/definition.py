"""A feature: one number from one sensor, 0 at rest and 1 where someone is as likely as no one."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from occupancy.features.numeric import Past
from occupancy.readings import Values

_SOFTNESS = 1.8
EVEN = 1 / (1 + _SOFTNESS)  # the activity of a feature of 1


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
class Feature:
    """(mix · terms − zero) / scale. weight: what such a feature is worth before the space's own data has spoken."""

    sensor: int
    shape: Shape
    mix: Mix
    weight: float
    zero: float = 0.0
    scale: float = 1.0

    def line(self, past: Past) -> tuple[Values, Values]:
        """Until the next tick, the feature is the sensor's present value times the first, plus the second.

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
        return gain / self.scale, offset / self.scale


def activity(features: Values) -> Values:
    """Features on a scale from 0 to 1, so that a crowd does not outweigh everything else."""
    return features / (features + _SOFTNESS)
