"""Interleaved timing, and the rows of a results table."""

import argparse
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median


@dataclass(frozen=True)
class Row:
    """One measurement."""

    path: str
    ours: float
    unit: str = "s"
    peer: float | None = None
    peer_name: str = ""
    higher_is_better: bool = False

    @property
    def ratio(self) -> float | None:
        if self.peer is None:
            return None
        return self.ours / self.peer if self.higher_is_better else self.peer / self.ours


def interleaved(*contenders: Callable[[], object], rounds: int = 3) -> list[float]:
    """Median seconds of each. They take turns, so that a busy moment costs all alike."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for taken, contender in zip(seconds, contenders, strict=True):
            started = time.perf_counter()
            contender()
            taken.append(time.perf_counter() - started)
    return [median(taken) for taken in seconds]


def real_rooms() -> list[Path]:
    """The labelled CSVs in the folder that ROOMS names. They are other people's data, so the project has none."""
    return sorted(Path(os.environ["ROOMS"]).glob("*.csv")) if "ROOMS" in os.environ else []


def table(rows: list[Row]) -> str:
    """The columns of the peer are left out if no row has one."""
    lines = [["What", "Ours", "Beside", "Theirs", "Ratio"], ["---", "--:", "---", "--:", "--:"]]
    for row in rows:
        theirs = "" if row.peer is None else _amount(row.peer, row.unit)
        ratio = "" if row.ratio is None else f"{row.ratio:.1f}×"
        lines.append([row.path, _amount(row.ours, row.unit), row.peer_name, theirs, ratio])
    width = 5 if any(row.peer is not None for row in rows) else 2
    return "\n".join(f"| {' | '.join(cells[:width])} |" for cells in lines)


def run(measure: Callable[[bool], list[Row]]) -> None:
    """The command line of one benchmark module."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--quick", action="store_true", help="small inputs and few rounds")
    print(table(measure(parser.parse_args().quick)))


def _amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"
