"""From a belief over walkers to what it says of each space."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from occupancy.model.layout import RESTING, Floats, Layout

# The chance that a space holds nobody; nobody but those who rest; who rest in bed; who rest or are in a bedroom.
EMPTY, ALL_REST, ALL_IN_BED, NONE_UP, PEOPLE = range(5)


@dataclass(frozen=True)
class Summariser:
    layout: Layout

    @cached_property
    def _sets(self) -> Floats:
        layout = self.layout
        resting = layout.state_activities == RESTING
        bedroom = np.append(np.isin(layout.places, layout.bedrooms), False)[layout.state_places]
        allowed = [np.zeros_like(resting), resting, resting & bedroom, resting | bedroom]
        return np.hstack([~layout.inside | states[:, None] for states in allowed]).astype(np.float32)

    def __call__(self, beliefs: Floats) -> Floats:
        """(..., 5, spaces). The last is the expected number of people."""
        sets, every = self._sets, np.ones(self.layout.states, dtype=np.float32)
        second_in = (beliefs.reshape(-1, len(sets)) @ sets).reshape(*beliefs.shape[:-1], -1)
        chances = np.einsum("...sk,sk->...k", second_in, sets).prod(axis=-2).clip(0, 1)
        people = (beliefs @ every + every @ beliefs).sum(axis=-2) @ self.layout.inside.astype(np.float32)
        return np.concatenate([chances, people], axis=-1).reshape(*people.shape[:-1], PEOPLE + 1, -1)
