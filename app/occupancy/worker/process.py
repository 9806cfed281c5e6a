"""The worker as a process: how it is told to stop, and how it ends."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from occupancy.errors import OccupancyError
from occupancy.settings import Settings

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
_STOP_SECONDS = 8

log = logging.getLogger(__name__)


def run_worker(settings: Settings, *, supervised: bool, heartbeat_file: Path | None) -> NoReturn:
    """`supervised`: standard input is a socket to the server that started this process."""
    stop = threading.Event()
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
    threading.Thread(target=_stop_on_signal, args=(stop,), daemon=True).start()
    if supervised:
        threading.Thread(target=_report_to_server, daemon=True).start()

    def beat() -> None:
        if heartbeat_file:
            with suppress(OSError):
                heartbeat_file.touch()

    status = 1
    try:
        from occupancy.worker.run import work  # slow on a small machine, so only now that the server hears from us

        work(settings, stop, beat)
        status = 0
    except OccupancyError as error:
        log.error("%s", error)
    except Exception:
        log.exception("The worker hit a fault")
    os._exit(status)  # an ordinary exit would wait for the thread that trains


def _stop_on_signal(stop: threading.Event) -> None:
    signal.sigwait(_STOP_SIGNALS)
    stop.set()
    time.sleep(_STOP_SECONDS)
    log.error("The worker could not stop in good order")
    os._exit(1)


def _report_to_server() -> None:
    line = socket.socket(fileno=sys.stdin.fileno())
    line.settimeout(1)
    with suppress(ConnectionError):
        while True:
            with suppress(TimeoutError):
                line.send(b".")
                if not line.recv(1):
                    break
    line.detach()
    os.kill(os.getpid(), signal.SIGTERM)
