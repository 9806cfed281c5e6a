"""Start-up, idle cost, and the command line. Reads /proc, so Linux only."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, interleaved, run
from benchmarks.load import home_csv, post_csv
from occupancy.readings import now
from occupancy.worker.loop import IDLE_SECONDS
from tests.support.processes import Server
from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually

_SETTLE_SECONDS = IDLE_SECONDS + 2  # until the training process has ended, and freed memory has gone back


def measure(quick: bool) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        week = Path(folder) / "week.csv"
        week.write_bytes(as_csv(room(days=7, end=now()).readings))
        server = Server(folder)
        try:
            rows = [Row("First start, until API and worker are ready", _start(server))]
            rows.append(_memory(server, "with no data"))
            _succeed(server, ["fit", week, "--space", "week"])
            body = home_csv(days=14 if quick else 90)
            rows += _training(server, body)
            _succeed(server, ["predict", "--space", "home"])
            rows.append(_memory(server, f"with the usual home, after its upload of {len(body) / 2**20:.0f} MiB"))
            seconds, before = 5 if quick else 30, _cpu_seconds(*_processes(server))
            time.sleep(seconds)
            share = 100 * (_cpu_seconds(*_processes(server)) - before) / seconds
            rows.append(Row("CPU, idle", share, "% of a core"))
            server.stop()
            rows.append(Row("A later start", _start(server)))
            for shown, arguments in (
                ("--help", ["--help"]),
                ("predict co2=900", ["predict", "--space", "week", "co2=900"]),
                ("fit week.csv", ["fit", week, "--space", "week"]),
            ):
                [taken] = interleaved(partial(_succeed, server, arguments), rounds=5)
                rows.append(Row(f"`occupancy {shown}`", taken))
            _succeed(server, ["predict", "--space", "home"])
            rows.append(_memory(server, "with the usual home, after a restart"))
        finally:
            server.kill()
    return rows


def _start(server: Server) -> float:
    started = time.perf_counter()
    server.start()
    eventually(lambda: server.has_said("worker is ready"))
    return time.perf_counter() - started


def _succeed(server: Server, arguments: list[object]) -> None:
    server.cli(*arguments).check_returncode()


def _training(server: Server, body: bytes) -> list[Row]:
    """A process of its own does it, and ends when there is no more to do."""
    eventually(lambda: not server.children(), 2 * _SETTLE_SECONDS)
    post_csv(server, "/fit", "home", body, wait=True)
    [trainer] = _processes(server)[1:]
    peak = int((trainer / "status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return [
        Row("The process that trains the usual home: CPU, from its start to a stored version", _cpu_seconds(trainer)),
        Row("Its peak memory", peak, "MiB"),
    ]


def _memory(server: Server, when: str) -> Row:
    eventually(lambda: not server.children(), 2 * _SETTLE_SECONDS)
    time.sleep(_SETTLE_SECONDS)
    resident = (_processes(server)[0] / "status").read_text().partition("VmRSS:")[2].split()[0]
    return Row(f"Idle memory {when}", int(resident) / 1024, "MiB")


def _cpu_seconds(*processes: Path) -> float:
    fields = [(process / "stat").read_text().rpartition(")")[2].split() for process in processes]
    return sum(int(own[11]) + int(own[12]) for own in fields) / os.sysconf("SC_CLK_TCK")


def _processes(server: Server) -> list[Path]:
    return [Path(f"/proc/{pid}") for pid in (server.process.pid, *server.children())]


if __name__ == "__main__":
    run(measure)
