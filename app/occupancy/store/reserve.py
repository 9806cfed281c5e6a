"""Disk space that is held back, because on a full disk even deleting needs room."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

_STEP_BYTES = 2**20  # so that a database that grows slowly does not move it all the time


class Reserve:
    """A file with no name, so it is in no backup and ends with the process. Nothing is ever written to it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._lent = 0

    @property
    def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size if self._file else 0

    def adjust(self, wanted: int) -> None:
        """It takes back what it lent, but otherwise grows to no more than half of the room that there is."""
        size = self.size
        room = size + shutil.disk_usage(self._folder).free
        allowed = min(room, max(size + self._lent, room // 2))
        self._lent = 0
        self._resize(min(wanted, allowed) // _STEP_BYTES * _STEP_BYTES)

    def lend(self) -> None:
        """If the disk has less room than this holds. The loan ends at the next `adjust`."""
        if shutil.disk_usage(self._folder).free < (size := self.size):
            self._lent = size
            self._resize(0)

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def _resize(self, size: int) -> None:
        if size == self.size or not hasattr(os, "posix_fallocate"):  # macOS lacks it
            return
        with suppress(OSError):  # another program took the room first
            self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115 - open is held
            if size < self.size:
                self._file.truncate(size)
            else:
                os.posix_fallocate(self._file.fileno(), 0, size)
