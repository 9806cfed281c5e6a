"""Count and time requests."""

from collections.abc import Awaitable
from functools import cache
from http import HTTPMethod
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKET_SECONDS = (0.00025, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0)
_METHODS = frozenset(method.value for method in HTTPMethod)

disable_created_metrics()  # type: ignore[no-untyped-call]


class Traffic:
    """Middleware. A request is timed until its answer starts, so a long stream does not count as slow."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._registry = registry = CollectorRegistry()
        labels = ("method", "route", "status")
        total = Counter("occupancy_http_requests", "Requests answered.", labels, registry=registry)
        durations = Histogram(
            "occupancy_http_request_duration_seconds",
            "Time until the answer starts.",
            labels,
            registry=registry,
            buckets=_BUCKET_SECONDS,
        )
        self._series = cache(lambda *values: (total.labels(*values), durations.labels(*values)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        scope["traffic"] = self._registry

        def measured(message: Message) -> Awaitable[None]:
            if message["type"] == "http.response.start":
                # A route is named by its template, so callers cannot add series.
                method, route = scope["method"], scope.get("route")
                path = route.path_format if isinstance(route, Route) else "other"
                total, durations = self._series(method if method in _METHODS else "other", path, message["status"])
                total.inc()
                durations.observe(perf_counter() - started)
            return send(message)

        await self._app(scope, receive, measured)
