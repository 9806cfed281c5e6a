"""A real worker whose training can be held up or made fatal, chosen by the space's seed."""

import os
import signal
import sys
import time
from pathlib import Path

from tests.support.processes import Worker
from tests.support.waiting import eventually

HELD, FATAL, FAULTY = 1001, 1002, 1003


class RiggedWorker(Worker):
    def __init__(self, data_dir, *arguments, **settings):
        super().__init__(data_dir, *arguments, **{"retrain_days": "0"} | settings)
        self.command[1:3] = ["-m", __name__]
        self.env["PYTHONPATH"] = str(Path(__file__).parents[2])

    @property
    def holds_a_job(self):
        """If so, the niceness of the process that trains and its number of BLAS threads."""
        note = self.data_dir / f"holding-{self.process.pid}"
        return note.exists() and [int(word) for word in note.read_text().split()]

    def wait_until_holding(self):
        return eventually(lambda: self.holds_a_job, 120)

    def release(self):
        """Let every held job of this data directory go on, now and from now on."""
        (self.data_dir / "released").touch()


def run_worker():
    from occupancy.cli.main import main
    from occupancy.worker import loop, trainer

    trainer.COMMAND[-1] = __spec__.name
    loop.IDLE_SECONDS = float(os.environ.get("OCCUPANCY_RIGGED_IDLE_SECONDS", loop.IDLE_SECONDS))
    main(sys.argv[1:])


def run_trainer():
    from occupancy.spaces.training import job as training
    from occupancy.worker.tasks import main

    folder, train = Path(os.environ["OCCUPANCY_DATA_DIR"]), training.train

    def rigged(data, options, *more):
        if options.seed == FATAL:
            os.kill(os.getpid(), signal.SIGKILL)
        if options.seed == FAULTY:
            raise ValueError(f"a reading of {125_349 / 4}")
        if options.seed == HELD:
            (folder / f"holding-{os.getppid()}").write_text(f"{os.nice(0)} {os.environ['OPENBLAS_NUM_THREADS']}")
            while not (folder / "released").exists():
                time.sleep(0.05)
        return train(data, options, *more)

    training.train = rigged
    main()


if __name__ == "__main__":
    run_worker() if sys.argv[1:] else run_trainer()
