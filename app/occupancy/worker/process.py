"""A worker as a process of its own."""

import signal
from contextlib import closing, suppress
from pathlib import Path

from occupancy.settings import Settings
from occupancy.store.database import Database
from occupancy.store.migrate import migrate
from occupancy.worker.loop import Worker


def run_worker(settings: Settings, heartbeat_file: Path | None) -> None:
    """Until a signal's handler raises."""

    def beat() -> None:
        if heartbeat_file:
            with suppress(OSError):
                heartbeat_file.touch()

    with closing(Database(settings)) as database:
        migrate(database)
        with Worker(settings, database, beat).running(), suppress(KeyboardInterrupt):
            while True:
                signal.pause()
