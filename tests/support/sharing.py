"""Work that many tests would repeat, done once in a run and shared between its processes."""

import hashlib
import os
import pickle
from contextlib import closing

from occupancy.model import train
from occupancy.settings import Settings
from occupancy.store.database import Database
from occupancy.store.migrate import migrate


class Shared:
    def __init__(self, folder):
        self._folder = folder

    def train(self, spaces, options, progress=None):
        """The same data gives the same model, as tests/model checks. Each caller gets a copy of its own."""
        name = hashlib.sha256(pickle.dumps((spaces, options))).hexdigest()
        return pickle.loads(self._once(name, lambda: pickle.dumps(train(spaces, options, progress))))

    def empty_database(self):
        """The bytes of a SQLite file that the migrations made."""

        def make():
            with closing(Database(Settings(data_dir=self._folder / str(os.getpid()), database_url=None))) as database:
                migrate(database)
            return database.sqlite_path.read_bytes()

        return self._once("empty.db", make)

    def _once(self, name, make):
        if not (path := self._folder / name).exists():
            (draft := path.with_suffix(f".{os.getpid()}")).write_bytes(make())
            draft.replace(path)
        return path.read_bytes()
