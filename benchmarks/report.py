"""Does the report, which has no labels, rank the service and the timeouts as the truth does?

Run `python -m benchmarks.report [FOLDER]`. The folder holds recorded homes with room-by-room truth, as for the accuracy
benchmark. Without one, simulated homes are used.
"""

import argparse
from collections.abc import Iterator
from contextlib import closing
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.accuracy.homes import Home, load_homes, simulated
from occupancy.formats import Upload
from occupancy.model import TOP
from occupancy.settings import Settings
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.ingest.uploads import FitOptions, fit, store_upload
from occupancy.spaces.review.report import Method, rank_methods, replay_methods
from occupancy.spaces.service import Service
from occupancy.spaces.training.job import run_job
from occupancy.store.migrate import migrate

_HOME = "home"
Ranked = tuple[list[Method], list[Method]]  # by the report's estimate, and by the truth


def rankings(home: Home) -> Iterator[tuple[str, Ranked]]:
    """For each room that has a motion sensor, and last for their sum. It is trained on the earlier days."""
    with TemporaryDirectory() as folder, closing(Service(Settings(data_dir=Path(folder)))) as service:
        served = _trained(service, home)
        replays = replay_methods(service, served, home.times, home.rooms)
    estimated, true = {}, {}
    for room, replay in replays.items():
        if len(replay.on) > 1:
            estimated[room] = replay.grades(np.where(home.rooms[room] >= 0, replay.hindsight, np.nan))
            true[room] = replay.grades(home.rooms[room])
            yield room, (rank_methods([estimated[room]]), rank_methods([true[room]]))
    if estimated:
        yield _HOME, (rank_methods(list(estimated.values())), rank_methods(list(true.values())))


def _trained(service: Service, home: Home) -> ServedModel:
    migrate(service.database)
    for key, parent in home.parents.items():
        earlier = {name: s.take(s.times < home.times[0]) for name, s in home.readings.get(key, {}).items()}
        options = FitOptions(timezone=home.timezone, parent=None if key == TOP else parent or _HOME)
        job = fit(service, key or _HOME, Upload("csv", earlier), options)
    run_job(service, job.id)
    for key, readings in home.readings.items():
        with service.changing(key or _HOME) as (connection, space):
            store_upload(connection, space, Upload("csv", readings))
    with service.reading(_HOME) as (connection, space):
        return ServedModel.load(connection, space)


def pairs_in_order(estimated: list[Method], true: list[Method]) -> int:
    pairs = combinations(zip(estimated, true, strict=True), 2)
    return sum(np.sign(a.rank - b.rank) == np.sign(x.rank - y.rank) for (a, x), (b, y) in pairs)


def _cells(methods: list[Method]) -> str:
    ours, best = methods[0], min(methods[1:], key=lambda method: method.rank)
    return f"{ours.error_minutes_per_day:.0f} | {best.error_minutes_per_day:.0f} ({best.timeout_minutes}) | {ours.rank}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    homes = load_homes(folder) if folder else map(simulated, ("single", "single_weak", "couple", "family"))
    columns = "service | best timeout (minutes) | rank"
    print(f"| Home | Room | Estimated: {columns} | True: {columns} | Pairs in order, of 10 |\n{'|---' * 9}|")
    for home in homes:
        for room, (estimated, true) in rankings(home):
            print(
                f"| {home.name} | {room} | {_cells(estimated)} | {_cells(true)} | {pairs_in_order(estimated, true)} |"
            )


if __name__ == "__main__":
    main()
