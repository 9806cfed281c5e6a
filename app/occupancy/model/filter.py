"""The forward filter and the backward smoother, over pairs of walkers. They know nothing of sensors.

A belief is (lanes, pairs, states, states). Lanes are stretches of time, which run side by side to spare Python's loop.
Each pair sees the others through their present marginals.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from occupancy.model.emission import Emission
from occupancy.model.layout import ACTIVITIES, Floats, Layout
from occupancy.model.steps import Steps
from occupancy.model.transitions import Dynamics, Transitions
from occupancy.readings import Times

_BLOCK_CELLS = 2**18
_LEAST = 1e-9
_LIVELIER = np.minimum.outer(np.arange(ACTIVITIES + 1), np.arange(ACTIVITIES + 1))


@dataclass(frozen=True, slots=True)
class Block:
    """Some steps of all lanes. rows: (b, lanes). silence, event: (b, lanes, pairs, states) as each pair saw them."""

    rows: Times
    before: Floats
    beliefs: Floats
    silence: Floats
    event: Floats


@dataclass(frozen=True)
class Filter:
    dynamics: Dynamics
    steps: Steps
    emission: Emission

    @property
    def layout(self) -> Layout:
        return self.dynamics.layout

    @cached_property
    def _floor(self) -> Floats:
        return self.dynamics.settings.doubt * initial_belief(self.layout)

    def block_length(self, lanes: int = 1) -> int:
        return max(_BLOCK_CELLS // (lanes * self.layout.pairs * self.layout.states**2), 1)

    def forward(self, belief: Floats, rows: Times) -> Iterator[Block]:
        """rows: (length, lanes) the step that each lane takes at each turn. Step 0 pads a short lane."""
        length = self.block_length(rows.shape[1])
        for first in range(0, len(rows), length):
            block = self._forward_block(belief, rows[first : first + length])
            belief = block.beliefs[-1]
            yield block

    def _forward_block(self, belief: Floats, rows: Times) -> Block:
        layout, start = self.layout, belief
        first, second = self._matrices(self.dynamics.at(self.steps, self.emission, rows.ravel()), rows)
        first = first.swapaxes(-1, -2)
        silence, event = (
            odds[rows, None].repeat(layout.pairs, axis=2) for odds in (self.emission.silence, self.emission.event)
        )
        beliefs = np.empty((len(rows), *belief.shape), dtype=np.float32)
        for turn, after in enumerate(beliefs):
            belief = first[turn] @ self._condition(belief, silence[turn]) @ second[turn]
            belief = self._condition(belief, event[turn])
            np.divide(belief, np.add.reduce(belief, axis=(-2, -1), keepdims=True), out=after)
            after += self._floor
            belief = after
        return Block(rows, start, beliefs, silence, event)

    def _condition(self, belief: Floats, odds: Floats) -> Floats:
        """With several pairs, `odds` is changed in place to what each pair makes of it."""
        if self.layout.pairs > 1:
            odds[..., :-1] = _beside_others(self.layout, belief, odds)
        return belief * self._joint(odds)

    def _joint(self, odds: Floats) -> Floats:
        first, second = self.layout.pair_factors
        joint: Floats = odds.take(first, axis=-1)
        joint *= odds.take(second, axis=-1)
        return joint

    def backward(self, blocks: list[Block]) -> Iterator[tuple[Times, Transitions, Floats, Floats]]:
        """For each block, last first: its steps, their transitions, the beliefs after them given all readings, and
        (n, walkers, states, states) the chance that each walker made each transition."""
        future = np.ones_like(blocks[-1].before)
        for block in reversed(blocks):
            moves = self.dynamics.at(self.steps, self.emission, block.rows.ravel())
            first, second = self._matrices(moves, block.rows)
            silence, ahead, futures = self._joint(block.silence), self._joint(block.event), np.empty_like(block.beliefs)
            for turn in reversed(range(len(block.rows))):
                futures[turn] = future
                ahead[turn] *= future
                future = silence[turn] * (first[turn] @ ahead[turn] @ second[turn].swapaxes(-1, -2))
                future /= np.maximum.reduce(future, axis=(-2, -1), keepdims=True)
                future += _LEAST
            past = np.concatenate([block.before[None], block.beliefs[:-1]]) * silence
            made = np.stack([past @ second @ ahead.swapaxes(-1, -2), past.swapaxes(-1, -2) @ first @ ahead], axis=3)
            made = made.reshape(moves.matrices.shape)
            made /= (made * moves.matrices).sum(axis=(-2, -1), keepdims=True) + 1e-30
            smoothed = block.beliefs * futures
            smoothed /= smoothed.sum(axis=(-2, -1), keepdims=True)
            yield block.rows.ravel(), moves, smoothed.reshape(-1, *smoothed.shape[2:]), made

    def _matrices(self, moves: Transitions, rows: Times) -> tuple[Floats, Floats]:
        matrices = moves.matrices.reshape(*rows.shape, self.layout.pairs, 2, *moves.matrices.shape[2:])
        return matrices[:, :, :, 0], matrices[:, :, :, 1]


def initial_belief(layout: Layout) -> Floats:
    """(pairs, states, states). The first walker is as likely in as out, and the others are mostly out."""
    home = np.array([0.5 if walker == 0 else 0.2 * (walker < layout.walkers) for walker in range(2 * layout.pairs)])
    walkers = np.column_stack([np.outer(home, np.ones(layout.states - 1)) / (layout.states - 1), 1 - home])
    return np.array(walkers[0::2, :, None] * walkers[1::2, None, :], dtype=np.float32)


def both_in(beliefs: Floats, sets: Floats) -> Floats:
    """(..., pairs, sets): the chance that both walkers of a pair are in each set of states, given as (states, sets)."""
    rows = (beliefs.reshape(-1, len(sets)) @ sets).reshape(*beliefs.shape[:-1], -1)
    chances: Floats = np.einsum("...sk,sk->...k", rows, sets)
    return chances


def activities(calmer: Floats) -> Floats:
    """(..., places, 4): the chance of each liveliest activity, and of nobody, from `both_in` of `calmer_than`."""
    calmer = calmer.reshape(*calmer.shape[:-1], -1, ACTIVITIES)
    chances = np.empty((*calmer.shape[:-1], ACTIVITIES + 1), dtype=np.float32)
    chances[..., 0], chances[..., 1:] = 1, calmer
    chances[..., :-1] -= calmer
    return np.maximum(chances, 0, out=chances)


def _beside_others(layout: Layout, belief: Floats, odds: Floats) -> Floats:
    """What a place's readings say of one pair, given who else may be there."""
    calmer = both_in(belief, layout.calmer_than) / belief.sum(axis=(-2, -1))[..., None] + 1e-9
    others = activities(calmer.prod(axis=1, keepdims=True) / calmer)
    own = np.ones(others.shape, dtype=np.float32)
    own[..., :ACTIVITIES] = odds[..., :-1].reshape(*others.shape[:-1], ACTIVITIES)
    expected = (own[..., _LIVELIER] @ others[..., None])[..., 0]
    relative: Floats = expected[..., :ACTIVITIES] / expected[..., ACTIVITIES:]
    return relative.reshape(*odds.shape[:-1], -1)


def side_by_side(firsts: Times, lasts: Times) -> Times:
    """The rows for `Filter.forward` of lanes that take these steps, inclusive."""
    rows = firsts + np.arange(max(int((lasts - firsts).max()), 0) + 1)[:, None]
    return np.where(rows <= lasts, rows, 0)
