"""Keep a worker running beside the server. Training in the server's own process would stall its answers.

The two share a socket. The worker sends a byte a second, so that it can be replaced when it freezes, and ends when
the socket closes, which happens even if the server is killed.
"""

import logging
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from occupancy.settings import Settings

_COMMAND = [sys.executable, "-P", "-m", "occupancy.cli", "worker", "--supervised"]
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 30
_STOP_SECONDS = 10
_LOOK_SECONDS = 0.5

log = logging.getLogger(__name__)


@contextmanager
def supervised_worker(settings: Settings) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_keep_alive, args=(settings, stop), name="supervisor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _keep_alive(settings: Settings, stop: threading.Event) -> None:
    pause = _FIRST_PAUSE_SECONDS
    while True:
        started = time.monotonic()
        try:
            status = _run_worker(settings, stop)
        except OSError as error:
            log.error("Cannot start a worker: %s", error.strerror)
            status = 1
        cannot_start = status > 0 and time.monotonic() - started < _LONGEST_PAUSE_SECONDS
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS) if cannot_start else _FIRST_PAUSE_SECONDS
        if stop.wait(pause):
            return
        log.warning("The worker ended with status %d. Starting another.", status)


def _run_worker(settings: Settings, stop: threading.Event) -> int:
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            worker = subprocess.Popen(_COMMAND, stdin=theirs.fileno(), env=os.environ | settings.as_variables())
        if _falls_silent(ours, settings.worker_timeout_seconds, stop):
            log.error("The worker has been frozen for %d s, and is being killed", settings.worker_timeout_seconds)
            worker.kill()
    with suppress(subprocess.TimeoutExpired):
        return worker.wait(_STOP_SECONDS)
    worker.kill()
    return worker.wait()


def _falls_silent(line: socket.socket, seconds: int, stop: threading.Event) -> bool:
    """False if the worker ends first, or `stop` is set."""
    line.settimeout(_LOOK_SECONDS)
    silence = 0.0  # summed, because a clock would also count the time for which this process was itself paused
    while not stop.is_set():
        try:
            if not line.recv(1024):
                break
            silence = 0.0
        except TimeoutError:
            silence += _LOOK_SECONDS
            if silence > seconds:
                return True
    return False
