"""Limit the rate of failed attempts from each address."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable

BURST = 10
SECONDS_A_FAILURE = 6
MAX_ADDRESSES = 10_000

log = logging.getLogger(__name__)


class FailureLimit:
    """A leaky bucket for each address, held as the time at which it will be empty."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._empty_at: OrderedDict[str, float] = OrderedDict()
        self._lock = threading.Lock()
        self._quiet_until = float("-inf")

    def admits(self, address: str) -> bool:
        """Count a failure. False if the address is past its limit."""
        address, now = address[:64], self._clock()  # behind a proxy, it comes from a header
        with self._lock:
            level = max(self._empty_at.pop(address, now) - now, 0)
            admitted = level <= (BURST - 1) * SECONDS_A_FAILURE
            self._empty_at[address] = now + level + (SECONDS_A_FAILURE if admitted else 0)
            if len(self._empty_at) > MAX_ADDRESSES:
                self._empty_at.popitem(last=False)
        if not admitted and now >= self._quiet_until:
            self._quiet_until = now + 60
            log.warning("Many requests carry a wrong key", extra={"client": address})
        return admitted

    def __len__(self) -> int:
        return len(self._empty_at)
