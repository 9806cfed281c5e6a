"""Work that comes round again."""

import ctypes
import logging
import sys
import threading
from collections.abc import Callable

from occupancy.errors import UnavailableError

log = logging.getLogger(__name__)


def repeat(
    chore: Callable[[], object],
    seconds: float,
    stop: threading.Event,
    *,
    name: str,
    only_if: Callable[[], bool] = lambda: True,
) -> threading.Thread:
    """Do it now, and then after each pause, on a thread of its own. No failure ends the series."""

    def loop() -> None:
        while not stop.is_set():
            try:
                if only_if():
                    chore()
            except UnavailableError as error:
                log.debug("Put off the %s. %s", name, error)
            except Exception:
                log.exception("The %s hit a fault", name)
            stop.wait(seconds)

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    return thread


def trim_memory() -> None:
    """glibc would keep most of what an upload or a fit has freed, for as long as the process idles."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def keep_memory_trimmed(stop: threading.Event) -> None:
    repeat(trim_memory, 5, stop, name="trimming of memory")
