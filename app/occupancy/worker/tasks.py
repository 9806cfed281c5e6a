"""The inside of the training process. `trainer` describes what passes between it and its worker."""

import logging
import os
import queue
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from occupancy.errors import UnavailableError
from occupancy.logs import start_logging
from occupancy.settings import Settings
from occupancy.worker.trainer import HEARTBEAT, UPKEEP, Outcome

if TYPE_CHECKING:
    from occupancy.spaces.service import Service

log = logging.getLogger("occupancy.worker.tasks")


def main() -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM):  # a terminal or systemd sends them to us too, but the worker decides
        signal.signal(number, signal.SIG_IGN)
    with suppress(OSError):  # when memory runs out, Linux should end this process and not the server or the hub
        Path("/proc/self/oom_score_adj").write_text("800")
    settings = Settings()
    start_logging(settings)
    line, tasks = socket.socket(fileno=sys.stdin.fileno()), queue.SimpleQueue[str]()
    threading.Thread(target=_listen, args=(line, tasks), daemon=True).start()
    # Imports are slow on a small machine, so they wait until the worker hears from us.
    from occupancy.spaces.service import Service

    service = Service(settings)
    if tasks.empty():  # started ahead of a job, so use the wait
        import_module("occupancy.mixture.fitting")
    os.nice(10)  # answers come first
    while True:
        line.send(_run(service, tasks.get()).value)


def _listen(line: socket.socket, tasks: queue.SimpleQueue[str]) -> None:
    line.settimeout(1)
    with suppress(ConnectionError):
        while True:
            with suppress(TimeoutError):
                line.send(HEARTBEAT)
                if not (task := line.recv(1024)):
                    break
                tasks.put(task.decode())
    os._exit(0)  # an ordinary exit would wait for the training


def _run(service: "Service", task: str) -> Outcome:
    try:
        if task == UPKEEP:
            _keep_up(service)
        else:
            _train(service, task)
    except UnavailableError as error:
        log.warning("The job waits for the database. %s", error, extra={"job": task})
        return Outcome.OUTAGE
    return Outcome.DONE


def _train(service: "Service", job_id: str) -> None:
    from occupancy.spaces.training.job import fail_job, run_job

    try:
        run_job(service, job_id)
    except UnavailableError:
        raise
    except Exception as error:
        log.exception("Training hit a fault", extra={"job": job_id})
        fail_job(service, job_id, f"Training hit a fault ({type(error).__name__}). The readings are kept.")


def _keep_up(service: "Service") -> None:
    from occupancy.spaces.maintenance.upkeep import run_upkeep

    try:
        run_upkeep(service)
    except UnavailableError:
        raise
    except Exception:
        log.exception("The upkeep hit a fault")


if __name__ == "__main__":
    main()
