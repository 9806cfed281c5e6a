"""The forward filter and the backward smoother, over pairs of walkers. They know nothing of sensors.

A belief is (lanes, pairs, states, states). Lanes are stretches of time, which run side by side to spare Python's loop.
Each pair sees the others through their present marginals.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt

import numpy as np

from occupancy.model.emission import Emission
from occupancy.model.layout import ACTIVITIES, Floats, Layout
from occupancy.model.steps import Steps
from occupancy.model.transitions import Dynamics, Transitions
from occupancy.readings import Times

_BLOCK_CELLS = 2**17
_WORKING_COPIES = 10  # of a block's beliefs, that smoothing it takes
_LEAST = 1e-9
_LIVELIER = np.minimum.outer(np.arange(ACTIVITIES + 1), np.arange(ACTIVITIES + 1))


@dataclass(frozen=True, slots=True)
class Block:
    """Some turns of some lanes. rows: their steps. silence, event: the likelihoods of each pair's joint states."""

    rows: Times
    moves: Transitions
    before: Floats
    beliefs: Floats
    silence: Floats
    event: Floats


@dataclass(frozen=True, slots=True)
class Smoothed:
    """For n steps, given all readings. beliefs: after each.

    made: (n, walkers, states, states) a factor on each transition, which makes it proportional to its chance.
    """

    rows: Times
    moves: Transitions
    beliefs: Floats
    made: Floats


@dataclass(frozen=True)
class Filter:
    dynamics: Dynamics
    steps: Steps
    emission: Emission

    @property
    def layout(self) -> Layout:
        return self.dynamics.layout

    def lanes_at_once(self) -> int:
        return max(_BLOCK_CELLS // (self.layout.pairs * self.layout.states**2), 1)

    def forward(self, belief: Floats, rows: Times, least_turns: int = 1) -> Iterator[tuple[int, Times, Block]]:
        """Yields blocks of the lanes that have not ended, each with its first turn and those lanes.

        rows: from `side_by_side`. `belief` is changed in place, to that at the end of each lane.
        """
        turn, lengths = 0, np.maximum(((rows > 0) * np.arange(1, len(rows) + 1)[:, None]).max(axis=0), 1)
        while len(lanes := np.flatnonzero(lengths > turn)):
            turns = max(self.lanes_at_once() // len(lanes), least_turns)
            block = self.block(belief[lanes], rows[turn : turn + turns, lanes])
            belief[lanes] = block.beliefs[-1]
            yield turn, lanes, block
            turn += turns

    def block(self, before: Floats, rows: Times) -> Block:
        layout, belief, moves = self.layout, before, self.dynamics.at(self.steps, self.emission, rows.ravel())
        first, second = self._matrices(moves, rows)
        first = first.swapaxes(-1, -2)
        odds = np.stack([self.emission.silence[rows], self.emission.event[rows]])[:, :, :, None]
        beliefs, alone = np.empty((len(rows), *belief.shape), dtype=np.float32), layout.pairs == 1
        silence, event = self._joint(odds) if alone else np.empty((2, *beliefs.shape), dtype=np.float32)
        for turn, after in enumerate(beliefs):
            if not alone:
                silence[turn] = self._joint(_beside_others(layout, belief, odds[0, turn]))
            belief = first[turn] @ (belief * silence[turn]) @ second[turn]
            if not alone:
                event[turn] = self._joint(_beside_others(layout, belief, odds[1, turn]))
            belief *= event[turn]
            np.divide(belief, _total(belief), out=after)
            after += self._floor
            belief = after
        return Block(rows, moves, before, beliefs, silence, event)

    def smooth(self, belief: Floats, rows: Times) -> Iterator[Smoothed]:
        """Last steps first. To spare memory, only each block's first belief is kept, and it is filtered again."""
        turns = isqrt(len(rows) // _WORKING_COPIES) + 1
        starts = [(lanes, block.before, block.rows) for _, lanes, block in self.forward(belief, rows, turns)]
        futures = np.ones_like(belief)
        while starts:
            lanes, before, own = starts.pop()
            futures[lanes], smoothed = self._backward(self.block(before, own), futures[lanes])
            yield smoothed

    def _backward(self, block: Block, future: Floats) -> tuple[Floats, Smoothed]:
        """It uses the block up."""
        first, second = self._matrices(block.moves, block.rows)
        silence, ahead = block.silence, block.event
        smoothed, halfway = np.empty((2, *block.beliefs.shape), dtype=np.float32)
        for turn in reversed(range(len(block.rows))):
            np.multiply(block.beliefs[turn], future, out=smoothed[turn])
            ahead[turn] *= future
            future = first[turn] @ np.matmul(ahead[turn], second[turn].swapaxes(-1, -2), out=halfway[turn])
            future *= silence[turn]
            future *= 1 / _total(future)
            future += _LEAST
        past = silence
        past[0] *= block.before
        past[1:] *= block.beliefs[:-1]
        made = np.empty_like(block.moves.matrices)
        by_first, by_second = self._matrices(replace(block.moves, matrices=made), block.rows)
        np.matmul(past, halfway.swapaxes(-1, -2), out=by_first)
        np.matmul(past.swapaxes(-1, -2) @ first, ahead, out=by_second)
        smoothed *= 1 / _total(smoothed)
        return future, Smoothed(block.rows.ravel(), block.moves, smoothed.reshape(-1, *smoothed.shape[2:]), made)

    @cached_property
    def _floor(self) -> Floats:
        return self.dynamics.settings.doubt * initial_belief(self.layout)

    def _joint(self, odds: Floats) -> Floats:
        """Likelihoods multiply. In one place, only the livelier walker's counts."""
        joint: Floats = np.einsum("...i,...j->...ij", odds, odds)
        cells, livelier = self.layout.together
        joint.reshape(*odds.shape[:-1], -1)[..., cells] = odds.take(livelier, axis=-1)
        return joint

    def _matrices(self, moves: Transitions, rows: Times) -> tuple[Floats, Floats]:
        matrices = moves.matrices.reshape(*rows.shape, self.layout.pairs, 2, *moves.matrices.shape[2:])
        return matrices[:, :, :, 0], matrices[:, :, :, 1]


def _total(beliefs: Floats) -> Floats:
    total: Floats = np.add.reduce(beliefs, axis=(-2, -1), keepdims=True)
    return total


def initial_belief(layout: Layout) -> Floats:
    """(pairs, states, states). The first walker is as likely in as out, and the others are mostly out."""
    home = np.array([0.5 if walker == 0 else 0.2 * (walker < layout.walkers) for walker in range(2 * layout.pairs)])
    walkers = np.column_stack([np.outer(home, np.ones(layout.states - 1)) / (layout.states - 1), 1 - home])
    return np.array(walkers[0::2, :, None] * walkers[1::2, None, :], dtype=np.float32)


def none_as_lively(layout: Layout, beliefs: Floats) -> Floats:
    """(..., pairs, places × 3): the chance that neither walker is in a place with that activity or a livelier one.

    It is all, less each walker's chance of being so, plus the chance that both are.
    """
    every, cells = np.ones(layout.states, dtype=np.float32), layout.together[0]
    first = beliefs @ every
    terms = np.concatenate([first + every @ beliefs, beliefs.reshape(*first.shape[:-1], -1).take(cells, axis=-1)], -1)
    chances: Floats = np.maximum(1 - terms @ layout.as_lively / (first @ every)[..., None], 1e-7)
    return chances


def activities(calmer: Floats) -> Floats:
    """(..., places, 4): the chance of each liveliest activity, and of nobody, from `none_as_lively`."""
    calmer = calmer.reshape(*calmer.shape[:-1], -1, ACTIVITIES)
    chances = np.empty((*calmer.shape[:-1], ACTIVITIES + 1), dtype=np.float32)
    chances[..., 0], chances[..., 1:] = 1, calmer
    chances[..., :-1] -= calmer
    return np.maximum(chances, 0, out=chances)


def _beside_others(layout: Layout, belief: Floats, odds: Floats) -> Floats:
    """What a place's readings say of each pair, given who else may be there. odds: (lanes, 1, states)"""
    calmer = none_as_lively(layout, belief)
    others = activities(calmer.prod(axis=1, keepdims=True) / calmer)
    own = np.ones((len(odds), 1, *others.shape[2:]), dtype=np.float32)
    own[..., :ACTIVITIES] = odds[..., :-1].reshape(*own.shape[:-1], ACTIVITIES)
    expected = (own[..., _LIVELIER] @ others[..., None])[..., 0]
    relative = np.ones((*belief.shape[:2], layout.states), dtype=np.float32)
    relative[..., :-1] = (expected[..., :ACTIVITIES] / expected[..., ACTIVITIES:]).reshape(*belief.shape[:2], -1)
    return relative


def side_by_side(firsts: Times, lasts: Times) -> Times:
    """The rows for `Filter.forward` of lanes that take these steps, inclusive."""
    rows = firsts + np.arange(max(int((lasts - firsts).max()), 0) + 1)[:, None]
    return np.where(rows <= lasts, rows, 0)
