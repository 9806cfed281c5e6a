"""One lasting piece of work on a link, such as following a hub or publishing to it. It retries until stopped."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Iterable
from enum import Enum, auto
from typing import Any

from occupancy.errors import OccupancyError, UnauthorizedError, UnavailableError
from occupancy.spaces.inference.changes import Changes
from occupancy.spaces.linking.latest import end_heartbeat
from occupancy.spaces.service import Service
from occupancy.store.links import Feed, Link

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 0.5, 5
_REFUSED_RETRY_SECONDS = 600  # Home Assistant bans an address that keeps failing to sign in
_GRACE_SECONDS = 60  # a shorter loss of the connection changes nothing
_PATIENCE_SECONDS = 300  # how long last values hold without a connection. A restart of a hub takes less.
HEARTBEAT_SECONDS = 240
FAREWELL_SECONDS = 3
log = logging.getLogger(__name__)


class Ending(Enum):
    """What becomes of a duty's entities when it stops."""

    UNAVAILABLE = auto()
    REMOVED = auto()
    HANDED_OVER = auto()


class Duty(ABC):
    def __init__(self, service: Service, changes: Changes, link: Link, feeds: list[Feed]) -> None:
        self.service, self.changes, self.link, self.feeds = service, changes, link, feeds
        self.connected: bool | None = None  # None until the first attempt has an outcome
        self.error: str | None = None
        self.ending = Ending.UNAVAILABLE
        self.behind = frozenset(feed.space for feed in feeds)  # their readings are not all here yet
        self._lost_at: float | None = None
        self._marked_down = self.has_given_up = False

    @abstractmethod
    async def work(self) -> None:
        """Connect, `report` it, and go on until the connection fails."""

    def adopt(self, feeds: list[Feed]) -> bool:
        """Go on with other feeds. False if that takes a new start."""
        return False

    async def let_go(self, feeds: list[Feed]) -> None:  # noqa: B027 - most have nothing to do
        """Nothing more will come from these: the user has dropped them, or the hub has stayed away."""

    def start(self, wake_linker: Callable[[], None], tell_behind: Callable[[], None]) -> None:
        self.wake_linker, self._tell_behind = wake_linker, tell_behind
        self._task = asyncio.create_task(self._keep_working())

    async def stop(self, ending: Ending) -> None:
        self.ending = ending
        await _cancel(self._task)

    def set_behind(self, spaces: Iterable[str]) -> None:
        self.behind = frozenset(spaces)
        self._tell_behind()

    def report(self, error: str | None = None, *, connected: bool = True) -> None:
        if connected:
            self._lost_at, self._marked_down, self.has_given_up = None, False, False
        if (connected, error) != (self.connected, self.error):
            self.connected, self.error = connected, error
            if error:
                log.warning("%s: %s", self.link.hub, error)
            else:
                log.info("%s: connected", self.link.hub, extra={"duty": type(self).__name__})
            self.wake_linker()

    async def _keep_working(self) -> None:
        delay = _FIRST_RETRY_SECONDS
        while True:
            started, refused = time.monotonic(), False
            try:
                await self.work()
            except OccupancyError as error:
                refused = isinstance(error, UnauthorizedError)
                self.report(str(error), connected=False)
            except Exception:
                log.exception("The link to %s failed", self.link.hub)
                self.report("The link hit a fault. The service's log has the details.", connected=False)
            if self._task.cancelling():  # it failed while it was taking leave
                return
            await self._lose_patience(refused)
            lasted = time.monotonic() - started > _LAST_RETRY_SECONDS
            delay = _FIRST_RETRY_SECONDS if lasted else min(delay * 1.5, _LAST_RETRY_SECONDS)
            await asyncio.sleep(_REFUSED_RETRY_SECONDS if refused else delay)

    async def _lose_patience(self, refused: bool) -> None:
        """First the feed counts as down, and later each sensor's last value ends. A refusal will not pass."""
        self._lost_at = self._lost_at or time.monotonic()
        lost_for = time.monotonic() - self._lost_at
        try:
            if not self._marked_down and (refused or lost_for > _GRACE_SECONDS):
                await asyncio.to_thread(end_heartbeat, self.service, {feed.space for feed in self.feeds})
                self._marked_down = True
            if not self.has_given_up and (refused or lost_for > _PATIENCE_SECONDS):
                await self.let_go(self.feeds)
                self.has_given_up = True
                self.set_behind(())  # other sources of these spaces may answer again
        except UnavailableError:
            pass  # again after the next attempt
        except Exception:  # the link must go on trying
            log.exception("Could not mark the sensors of %s as unavailable", self.link.hub)


async def until_one_ends(*parts: Coroutine[Any, Any, object]) -> None:
    """Run them side by side. The first to end stops the others, and its error is raised."""
    tasks = [asyncio.create_task(part) for part in parts]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await asyncio.gather(*map(_cancel, tasks))
    done.pop().result()


async def _cancel(task: asyncio.Task[Any]) -> None:
    """Again and again, because a task may be stuck in its farewell, or a library may swallow the first."""
    while task.cancel():
        await asyncio.wait([task], timeout=FAREWELL_SECONDS)
    if not task.cancelled():
        task.exception()  # seen, so that asyncio does not log it
