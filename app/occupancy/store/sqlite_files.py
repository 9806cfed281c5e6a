"""What SQLite's files need beyond transactions: one writer at a time, room to delete, and no trace of what was."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Engine

from occupancy.errors import UnavailableError
from occupancy.store.locks import held, named_lock
from occupancy.store.outages import outages_reported
from occupancy.store.reserve import Reserve

BUSY_SECONDS = 120  # longer than the largest upload holds the one write lock on a Raspberry Pi
_READERS_MILLISECONDS = 250  # writers wait while the log is emptied, so a long reader puts that off instead
_LEAST_RESERVE_BYTES, _MOST_RESERVE_BYTES = 16 * 2**20, 2**30
_BYTES_IN_USE = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


class SqliteFiles:
    def __init__(self, engine: Engine, path: Path) -> None:
        self._engine = engine
        self._threads = threading.Lock()  # a lock on a file is polled and unfair, so threads queue here first
        self._processes = named_lock(engine, "write")
        self._reserve = Reserve(path.parent)
        self._is_erasing = self._log_has_erased_data = False

    @contextmanager
    def write_turn(self) -> Iterator[None]:
        """Every commit and checkpoint happens in such a turn.

        Before 3.51.3, SQLite can lose a commit that restarts the log while another connection begins a checkpoint
        (https://sqlite.org/wal.html#walresetbug). Its own write lock does not cover the checkpoint that may follow a
        commit, and this does.
        """
        with self._threads, held(self._processes, BUSY_SECONDS):
            try:
                yield
            finally:
                if self._is_erasing:
                    self._is_erasing, self._log_has_erased_data = False, True
                    with suppress(UnavailableError):
                        self._empty_log()
                        self._adjust_reserve()

    def begin_erasing(self) -> None:
        """Within a turn. Its transaction may use the reserve, and what it deletes will not stay in the log."""
        self._is_erasing = True
        self._reserve.lend()

    def tidy(self) -> None:
        """Call it every few seconds, in the process that users delete through."""
        with self.write_turn():
            if self._log_has_erased_data:
                self._empty_log()
            self._adjust_reserve()

    def rebuild(self) -> None:
        """Write the file anew, without its free pages and whatever is left in them."""
        with self.write_turn(), outages_reported(), self._engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            self._empty_log()

    def close(self) -> None:
        self._reserve.close()

    def _empty_log(self) -> None:
        """`secure_delete` has zeroed the deleted pages, but only in the log, which holds their older copies too."""
        with outages_reported(), self._engine.connect() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={_READERS_MILLISECONDS}")
            try:
                self._log_has_erased_data = bool(connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar())
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")

    def _adjust_reserve(self) -> None:
        """A deleted page is written twice: to the log, and to the journal that would undo the statement."""
        with outages_reported(), self._engine.connect() as connection:
            used = connection.exec_driver_sql(_BYTES_IN_USE).scalar_one()
        self._reserve.adjust(min(_LEAST_RESERVE_BYTES + 2 * used, _MOST_RESERVE_BYTES))
