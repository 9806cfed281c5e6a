"""Start-up, idle cost, and the command line. Reads /proc, so Linux only."""

import os
import re
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, interleaved, run
from occupancy.readings import now
from occupancy.worker.loop import IDLE_SECONDS
from tests.support.processes import Server
from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually

_SETTLE_SECONDS = IDLE_SECONDS + 2  # until the training process has ended, and freed memory has gone back
_MAPPING = re.compile(r"^\S+-\S+ \S+ (\S+ \S+ \S+).*?^Rss: +(\d+).*?^Anonymous: +(\d+)", re.MULTILINE | re.DOTALL)


def measure(quick: bool) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        week, year = Path(folder) / "week.csv", Path(folder) / "year.csv"
        week.write_bytes(as_csv(room(days=7, end=now()).readings))
        year.write_bytes(as_csv(room(days=60 if quick else 365, end=now()).readings))
        server = Server(folder)
        try:
            rows = [Row("First start, until API and worker are ready", _start(server), goal=3)]
            rows += _memory(server, "idle")
            for file in (week, year):
                _succeed(server, ["fit", file, "--space", file.stem])
                _succeed(server, ["predict", "--space", file.stem])
            rows += _memory(server, f"idle after two fits, one of a {year.stat().st_size / 2**20:.0f} MiB upload")
            seconds, before = 5 if quick else 30, _cpu_seconds(server)
            time.sleep(seconds)
            share = 100 * (_cpu_seconds(server) - before) / seconds
            rows.append(Row("CPU, idle", share, "% of a core", goal=2))
            server.stop()
            rows.append(Row("A later start", _start(server), goal=3))
            for shown, arguments, goal in (
                ("--help", ["--help"], 0.3),
                ("predict co2=900", ["predict", "--space", "week", "co2=900"], None),
                ("fit week.csv", ["fit", week, "--space", "week"], None),
            ):
                [taken] = interleaved(partial(_succeed, server, arguments), rounds=5)
                rows.append(Row(f"`occupancy {shown}`", taken, goal=goal))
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


def _memory(server: Server, when: str) -> list[Row]:
    """Both processes map the same libraries, which are in memory once. The sum of their RSS counts those twice."""
    time.sleep(_SETTLE_SECONDS)
    resident = anonymous = 0
    of_files: Counter[str] = Counter()
    for process in _processes(server):
        for place, rss, own in _MAPPING.findall((process / "smaps").read_text()):
            resident, anonymous = resident + int(rss), anonymous + int(own)
            of_files[place] = max(of_files[place], int(rss) - int(own))
    return [
        Row(f"Memory of both, {when}", (anonymous + of_files.total()) / 1024, "MiB", goal=250),
        Row("The same as a sum of RSS, which counts shared libraries twice", resident / 1024, "MiB"),
    ]


def _cpu_seconds(server: Server) -> float:
    fields = [(process / "stat").read_text().rpartition(")")[2].split() for process in _processes(server)]
    return sum(int(own[11]) + int(own[12]) for own in fields) / os.sysconf("SC_CLK_TCK")


def _processes(server: Server) -> list[Path]:
    return [Path(f"/proc/{pid}") for pid in (server.process.pid, *server.children())]


if __name__ == "__main__":
    run(measure)
