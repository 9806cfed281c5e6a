"""Prometheus metrics. Those of requests are this process's own; the rest come from the database."""

from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from occupancy.api.dependencies import TheService
from occupancy.errors import UnavailableError
from occupancy.readings import now
from occupancy.spaces.service import Service
from occupancy.store import statistics
from occupancy.store.condition import check_writable, free_bytes
from occupancy.store.jobs import Status
from occupancy.store.worker_liveness import count_workers

router = APIRouter(tags=["Health"])


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(service: TheService, request: Request) -> Response:
    """In Prometheus's text format. It answers while the database is down, too."""
    return Response(generate_latest(_Scrape(service, request.scope["traffic"])), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Scrape(Collector):
    def __init__(self, service: Service, traffic: Collector) -> None:
        self._service = service
        self._traffic = traffic

    def collect(self) -> Iterator[Metric]:
        yield from ProcessCollector(registry=None).collect()
        yield from self._traffic.collect()
        ready = False
        with suppress(UnavailableError):
            yield from _stored(self._service)
            check_writable(self._service.database)
            ready = True
        yield GaugeMetricFamily("occupancy_ready", "1 if the database answers and takes writes.", ready)
        if (free := free_bytes(self._service.database)) is not None:
            yield GaugeMetricFamily("occupancy_disk_free_bytes", "Room left on the SQLite database's disk.", free)


def _stored(service: Service) -> Iterator[Metric]:
    with service.database.read() as connection:
        job_counts, queued_at = statistics.count_jobs(connection), statistics.oldest_queued_at(connection)
        spaces = statistics.survey_spaces(connection)
    workers = count_workers(service.database, service.settings.worker_timeout_seconds)
    yield GaugeMetricFamily("occupancy_workers", "Workers that are alive.", workers)
    yield _gauges("jobs", "Jobs on record.", "status", {name: job_counts.get(name, 0) for name in get_args(Status)})
    waited = 0 if queued_at is None else (now() - queued_at) / 1000
    yield GaugeMetricFamily("occupancy_queue_wait_seconds", "Age of the oldest queued job.", waited)
    yield _gauges("readings", "Readings stored.", "space", {space.name: space.readings for space in spaces})
    versions = {space.name: space.active_version or 0 for space in spaces}
    yield _gauges("model_version", "The active version, or 0.", "space", versions)
    newest = {space.name: space.newest_at // 1000 for space in spaces if space.newest_at is not None}
    yield _gauges("last_reading_timestamp_seconds", "Time of the newest reading.", "space", newest)


def _gauges(name: str, description: str, label: str, values: dict[str, int]) -> Metric:
    family = GaugeMetricFamily(f"occupancy_{name}", description, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
