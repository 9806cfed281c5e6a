"""Wake up when time alone is about to change an answer, as when a room clears."""

import asyncio
import logging
from collections.abc import Callable

from occupancy.readings import SECOND
from occupancy.spaces.inference.live_home import LiveHome

log = logging.getLogger(__name__)


class Alarms:
    """Use it on the event loop only. `ring` is given the name of a home."""

    def __init__(self, ring: Callable[[str], None]) -> None:
        self._ring = ring
        self._timers: dict[str, asyncio.TimerHandle] = {}

    def set(self, home: LiveHome, seconds_ahead: float) -> None:
        """In place of the home's last alarm."""
        name = home.layout.top.name
        if timer := self._timers.pop(name, None):
            timer.cancel()
        try:
            with home.tracking:
                at, tracker = home.tracker_for(None)
                change = tracker.next_change(at, at + int(seconds_ahead * SECOND)) if tracker else None
        except Exception:
            log.exception("Could not look ahead in a home")  # the others must go on
            return
        if change:
            self._timers[name] = asyncio.get_running_loop().call_later((change - at) / SECOND, self._due, name)

    def _due(self, name: str) -> None:
        del self._timers[name]
        self._ring(name)
