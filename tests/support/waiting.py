"""Wait for real processes."""

import os
import random
import socket
import time
from contextlib import suppress
from itertools import cycle

# Below those that the system hands out, so that no socket is given one while its server starts or restarts.
# Parallel runs of pytest each have their own, so a port stays free while its server is stopped, too.
_RUNNER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = range(20_000 + _RUNNER, 32_768, 32)
_ports = cycle(random.Random().sample(_PORTS, len(_PORTS)))


def free_port():
    for _ in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_ports))):
            return port
    raise OSError(f"No port of loopback is free in {_PORTS}")


def eventually(condition, seconds=60, pause=0.05):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause)
    return value
