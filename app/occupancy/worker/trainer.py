"""The process that trains, as its worker sees it.

It is started when there is work and ended when there is none, which gives all its memory back. A job that runs out of
memory or hangs takes only this process with it.

The two share a socket. The worker sends one task at a time. The trainer answers each with a byte, sends a heartbeat
every second, and ends when the socket closes, which happens even if the worker is killed.
"""

import logging
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from enum import Enum

from occupancy.settings import Settings

COMMAND = [sys.executable, "-P", "-m", "occupancy.worker.tasks"]
UPKEEP = "upkeep"  # any other task is a job's id
HEARTBEAT = b"."
_LOOK_SECONDS = 0.2

log = logging.getLogger(__name__)


class Outcome(Enum):
    """The trainer reports the first two itself."""

    DONE = b"d"
    OUTAGE = b"o"
    DIED = b""
    OVERDUE = b"t"
    STOPPED = b"s"


class Trainer:
    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        self._settings = settings
        self._stop = stop
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def start(self) -> socket.socket:
        """Unless it is running. Returns the socket to it."""
        if self._running and self._running[0].poll() is not None:
            self.end()
        if self._running is None:
            ours, theirs = socket.socketpair()
            ours.settimeout(_LOOK_SECONDS)
            with theirs:
                variables = os.environ | self._settings.as_variables()
                self._running = subprocess.Popen(COMMAND, stdin=theirs.fileno(), env=variables), ours
        return self._running[1]

    def run(self, task: str) -> Outcome:
        try:
            line = self.start()
            line.sendall(task.encode())
            outcome = self._wait_for_outcome(line)
        except OSError as error:
            log.error("The training process could not be started or reached: %s", error.strerror)
            outcome = Outcome.DIED
        if outcome not in (Outcome.DONE, Outcome.OUTAGE):
            self.end()
        return outcome

    def end(self) -> None:
        """Killing it is safe at any moment, because it changes nothing outside a transaction."""
        if self._running:
            (process, line), self._running = self._running, None
            process.kill()
            process.wait()
            line.close()

    def _wait_for_outcome(self, line: socket.socket) -> Outcome:
        # Summed, because a clock would also count the time for which this process was itself paused.
        waited = silence = 0.0
        while not self._stop.is_set():
            with suppress(TimeoutError):
                if (word := line.recv(1)) != HEARTBEAT:
                    return Outcome(word)
                silence = 0.0
                continue
            waited, silence = waited + _LOOK_SECONDS, silence + _LOOK_SECONDS
            if silence > self._settings.worker_timeout_seconds:
                log.error("The training process has been frozen for %d s, and is being killed", silence)
                return Outcome.DIED
            if waited > self._settings.job_timeout_seconds:
                return Outcome.OVERDUE
        return Outcome.STOPPED
