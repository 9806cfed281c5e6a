"""Do work in order for each key, taking together whatever arrived while the last group was being done."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias

Group: TypeAlias = list[tuple[Any, Future[Any]]]

log = logging.getLogger(__name__)


class Groups:
    """Threads of its own, so that writers who wait for the database leave the request threads to readers."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(8, "record")
        self._waiting: dict[str, Group] = {}
        self._lock = threading.Lock()

    def submit(self, key: str, item: object, settle: Callable[[Group], None]) -> Future[Any]:
        """`settle` gives each item's future its outcome. If it raises, those that have none get the error."""
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()  # so that a caller who leaves cannot cancel it
        with self._lock:
            if key not in self._waiting:
                self._threads.submit(self._work, key, settle)
            self._waiting.setdefault(key, []).append((item, future))
        return future

    def close(self) -> None:
        self._threads.shutdown()

    def _work(self, key: str, settle: Callable[[Group], None]) -> None:
        while group := self._take(key):
            try:
                settle(group)
            except Exception as error:
                unsettled = [future for _, future in group if not future.done()]
                for future in unsettled:
                    future.set_exception(error)
                if not unsettled:
                    log.exception("Work failed after its callers had their answers")

    def _take(self, key: str) -> Group:
        with self._lock:
            if group := self._waiting.pop(key):
                self._waiting[key] = []
            return group
