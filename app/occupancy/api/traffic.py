"""Count and time requests, at about a microsecond each. Only the event loop writes here, so there is no lock."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Awaitable, Collection
from dataclasses import dataclass, field
from http import HTTPMethod
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

BUCKET_SECONDS = (0.00025, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0, float("inf"))
_METHODS = frozenset(method.value for method in HTTPMethod)


@dataclass(slots=True)
class Timings:
    counts: list[int] = field(default_factory=lambda: [0] * len(BUCKET_SECONDS))
    seconds: float = 0.0


class Traffic:
    """Middleware. A request is timed until its answer starts, so a long stream does not count as slow.

    `fixed_paths` are those that are answered without the router.
    """

    def __init__(self, app: ASGIApp, fixed_paths: Collection[str]) -> None:
        self._app = app
        self._fixed_paths = fixed_paths
        # By method, route and status. A route is its template, so callers cannot make this grow.
        self.timings: defaultdict[tuple[str, str, int], Timings] = defaultdict(Timings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        scope["traffic"] = self

        def measured(message: Message) -> Awaitable[None]:
            if message["type"] == "http.response.start":
                seconds, method, route = perf_counter() - started, scope["method"], scope["path"]
                if route not in self._fixed_paths:
                    route = getattr(scope.get("route"), "path_format", "other")
                timings = self.timings[method if method in _METHODS else "other", route, message["status"]]
                timings.counts[bisect_left(BUCKET_SECONDS, seconds)] += 1
                timings.seconds += seconds
            return send(message)

        await self._app(scope, receive, measured)
