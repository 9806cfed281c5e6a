"""What the changes of all triggers together say about people."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from occupancy.estimator.clock import DAY_SLOTS, SLOT
from occupancy.estimator.phones import is_phone
from occupancy.estimator.triggers import NEVER, Role, State, Trigger
from occupancy.readings import DAY, MINUTE
from occupancy.sensors.kinds import Kind

SEEN, HANDLED, INSIDE = "seen", "handled", "inside"
STRONGEST = 9.0
SHORTEST_TIMEOUT = 3 * MINUTE

_LINGER = 4 * MINUTE  # an infrared sensor stays on this long at most after the last movement
_LEAVING = MINUTE  # whoever shuts a door behind them can set off a sensor for this long
_GETTING_READY = 20 * MINUTE  # an exit that is used later than this after the last activity may be an arrival
_FADED = 4.0  # timeouts
_UNWATCHED = 1.3  # timeouts. A sensor that was only just heard from may have been on a little earlier.


class Arithmetic(NamedTuple):
    """One rule serves arrays in a batch and plain numbers in a live answer, where numpy would cost ten times more."""

    most: Callable[[Any, Any], Any]
    least: Callable[[Any, Any], Any]
    where: Callable[[Any, Any, Any], Any]
    pick: Callable[[Any, Any], Any]


ARRAYS = Arithmetic(np.maximum, np.minimum, np.where, lambda table, at: np.take(table, at.astype(int)))
NUMBERS = Arithmetic(max, min, lambda test, yes, no: yes if test else no, lambda table, at: table[int(at)])


@dataclass(frozen=True)
class Events:
    """Pools the triggers into up to three signs: someone seen, something handled, and someone still inside.

    timeout: the silence after which a visit has more likely ended than not.
    stay: by slot of the day at which a silence began, how long someone who did not use an exit is taken to stay.
    shut_in: the exits are a room's own doors, which hold someone in only while they are shut.
    """

    triggers: tuple[Trigger, ...] = ()
    timeout: float = 0.0
    stay: tuple[float, ...] = ()
    shut_in: bool = False

    @cached_property
    def names(self) -> list[str]:
        sees = [trigger.role is Role.SEES for trigger in self.triggers]
        return [name for name, given in ((SEEN, any(sees)), (HANDLED, not all(sees)), (INSIDE, self.stay)) if given]

    def signs(self, states: Sequence[State], at: Any, slots: Any, aided: Any, do: Arithmetic = ARRAYS) -> list[Any]:
        """One for each of `names`. aided: whether a gauge has a sign too. If not, a first "off" is believed."""
        actives = [last_active(trigger, state, at, do) for trigger, state in zip(self.triggers, states, strict=True)]
        groups, watched, heard = [], at, False
        for members in self._groups:
            latest, unbroken, known = NEVER, at, False
            for member in members:
                (value, changed, _, since), hold = states[member], self.triggers[member].hold
                latest = do.most(latest, actives[member])
                # Since when it is known not to have changed, if that is not simply since its last change.
                unbroken = do.least(unbroken, do.where(since > changed, since, NEVER))
                # One that is stuck on says nothing, and its silence must not count against the gauges.
                stuck = aided & (value > 0) & (at - since >= hold) if hold else False
                known = known | (value >= 0) ^ stuck
            groups.append((latest, unbroken, known))
            watched, heard = do.least(watched, unbroken), heard | known
        inside, timeout = self._inside(states, actives, watched, at, slots, do) if self.stay else (None, self.timeout)
        signs = []
        for latest, unbroken, known in groups:
            silence = at - do.most(latest, do.where(aided, unbroken - _UNWATCHED * timeout, NEVER))
            sign = STRONGEST ** (1 - do.least(silence / timeout, _FADED))
            signs.append(do.where(known | (sign > 1), sign, np.nan))
        return [*signs, do.where(heard, inside, np.nan)] if self.stay else signs

    def _inside(
        self, states: Sequence[State], actives: list[Any], unbroken: Any, at: Any, slots: Any, do: Arithmetic
    ) -> tuple[Any, Any]:
        """The sign, and the timeout, which is short once someone has been seen to leave a home."""
        moved, left, shut = NEVER, NEVER, True
        for trigger, state, active in zip(self.triggers, states, actives, strict=True):
            if is_phone(trigger):
                continue  # a phone is missed only minutes after it has left
            if trigger.hold:
                moved = do.most(moved, do.most(active - _LINGER, state.rose))
            elif trigger.role is not Role.EXIT:
                moved = do.most(moved, active)
            else:
                left = do.most(left, state.rose if trigger.kind is Kind.MOTION else state.changed)
                if self.shut_in:
                    shut = shut & (state.value == 0)
        silence = do.least(at - moved, DAY)
        stay = do.pick(self.stay, (slots - silence // SLOT) % DAY_SLOTS)
        sign = STRONGEST ** (1 - silence / stay) * (shut & (moved > left + _LEAVING) & (silence < stay))
        # What happened before the sensors were last watched is not known.
        sign = do.where((unbroken <= do.most(moved, left)) | (at - unbroken > stay), sign, np.nan)
        departed = (moved <= left) & (left < moved + _GETTING_READY) & (left > NEVER) & (not self.shut_in)
        return sign, do.where(departed, SHORTEST_TIMEOUT, self.timeout)

    @cached_property
    def _groups(self) -> list[list[int]]:
        sees = [trigger.role is Role.SEES for trigger in self.triggers]
        return [[i for i, role in enumerate(sees) if role is side] for side in (True, False) if side in sees]


def last_active(trigger: Trigger, state: State, at: Any, do: Arithmetic = ARRAYS) -> Any:
    """When a trigger last told of someone."""
    if not trigger.hold:
        return state.changed
    believed = (state.value > 0) & (state.changed >= state.since) if trigger.sticks else state.value > 0
    return do.where(believed, do.least(state.since + trigger.hold, at), state.changed)
