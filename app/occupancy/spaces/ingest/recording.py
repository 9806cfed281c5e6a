"""Store readings as they happen. They are on disk before the caller hears back. Those of one moment share a commit."""

from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from occupancy.errors import NotFoundError, OccupancyError, UnavailableError
from occupancy.formats import Body, ReadOptions, Upload, read_upload
from occupancy.preparation.columns import LABEL
from occupancy.readings import MINUTE, Readings, Series, now
from occupancy.readings.times import MAX_TIME_AHEAD
from occupancy.sensors.kinds import HEARTBEAT
from occupancy.spaces.inference.early import CLOCK_SKEW
from occupancy.spaces.inference.live_home import LiveHome, LiveSpace
from occupancy.spaces.ingest.groups import Group
from occupancy.spaces.ingest.report import UploadReport, report_upload
from occupancy.spaces.ingest.rooms import store_by_room
from occupancy.spaces.ingest.uploads import store_upload, under_present_names
from occupancy.spaces.service import Service
from occupancy.store.journal import append_journal
from occupancy.store.readings import Added, add_readings, in_steady_unit
from occupancy.store.sensors import load_sensors
from occupancy.store.spaces import Space

MAX_JOURNAL_ENTRIES = 1000
_MAX_ENTRY_READINGS = 64
_NO_READINGS = (b"", b"{}")


@dataclass(frozen=True, slots=True)
class Arrival:
    """received_at: the time that was given to readings that had none. create: whether to make an unknown space.

    parent: the space to put this one in.
    """

    upload: Upload
    received_at: int | None = None
    create: bool = True
    parent: str | None = None

    @property
    def ahead(self) -> int | None:
        """The time of the newest reading, if the sender's clock puts them all in our future."""
        times = [series.times for series in self.upload.readings.values() if len(series)]
        if self.received_at is None or not times or min(t.item(0) for t in times) <= self.received_at + CLOCK_SKEW:
            return None
        return max(int(t[-1]) for t in times)


def read_arrival(service: Service, name: str, body: Body, options: ReadOptions, parent: str | None = None) -> Arrival:
    """Parse what a hub sent. An empty body is a heartbeat. Needs the database only for a home that is not in memory."""
    received_at = now()
    if isinstance(body, bytes) and len(body) < 64 and b"".join(body.split()) in _NO_READINGS:
        return Arrival(Upload("json", {HEARTBEAT: Series.of([received_at], [1])}), received_at, parent=parent)
    home = _home(service, name)
    joined = home if parent is None else _home(service, parent)
    options = replace(
        options,
        timezone=options.timezone
        or next((h.layout.top.timezone for h in (joined, home) if h and h.layout.top.timezone), None),
        default_time=received_at,
        latest=received_at + MAX_TIME_AHEAD,
        by_room=home is None or bool(home.layout.children(name)),
    )
    arrival = Arrival(read_upload(body, options), received_at, parent=parent)
    if (ahead := arrival.ahead) is None:
        return arrival
    note = (
        f"These readings are {round((ahead - received_at) / MINUTE)} min ahead of the service's clock. This answer is "
        "for their time, but other answers see them only then. Check both clocks and the timezone, or send no times."
    )
    return replace(arrival, upload=replace(arrival.upload, notes=[*arrival.upload.notes, note]))


def record(service: Service, name: str, arrival: Arrival) -> Future[UploadReport]:
    """Does not block. A space's arrivals are stored in the order of the calls."""
    return service.writers.submit(name, arrival, partial(_store_group, service, name))


def record_readings(
    service: Service, name: str, readings: Readings, *, create: bool = True, parent: str | None = None
) -> UploadReport:
    """Store readings that are already parsed. An unknown space is made, or without `create` raises NotFoundError."""
    return record(service, name, Arrival(Upload("readings", readings), create=create, parent=parent)).result()


def _home(service: Service, name: str) -> LiveHome | None:
    with suppress(NotFoundError):
        return service.live.home(name)
    return None


def _store_group(service: Service, name: str, group: Group) -> None:
    home = _home(service, name)
    renames = home.spaces[name].space.renames if home else {}
    group = [(replace(given, upload=service.handovers.sift(name, renames, given.upload)), f) for given, f in group]
    if home and home.clock_is_behind:
        group = _after_the_record(group, home.newest)
    try:
        while group:
            group = group[_store_first(service, name, group) :]
    except UnavailableError:
        if home := service.live.cached_home(name):
            for arrival, _ in group:
                home.absorb_unstored(name, under_present_names(arrival.upload, home.spaces[name].space).readings)
            service.live.announce(home.spaces)
        raise
    with suppress(OccupancyError):
        _fold_if_full(service, name)


def _store_first(service: Service, name: str, group: Group) -> int:
    """Settle one or more of the first arrivals, and return how many."""
    with suppress(NotFoundError):
        for load in (service.live.home, service.live.refresh_home):
            if journalled := _journal(service, load(name), name, group):
                return journalled
    arrival, future = group[0]
    try:
        future.set_result(_merge(service, name, arrival))
    except UnavailableError:
        raise
    except Exception as error:  # one caller's bad upload is not the others'
        future.set_exception(error)
    return 1


def _after_the_record(group: Group, newest: int) -> Group:
    """A clock that is behind would put what happens now among older readings. It goes just after them instead."""
    at, moved = now(), []
    for arrival, future in group:
        readings = dict(arrival.upload.readings)
        for name, series in arrival.upload.readings.items():
            if len(series) and (abs(series.times - at) <= CLOCK_SKEW).all():
                readings[name] = replace(series, times=newest + 1 + np.arange(len(series)))
                newest += len(series)
        moved.append((replace(arrival, upload=replace(arrival.upload, readings=readings)), future))
    return moved


def _merge(service: Service, name: str, arrival: Arrival) -> UploadReport:
    """The general way, into the chunks."""
    moving = bool(arrival.upload.rooms)
    with service.changing(name, create=arrival.create, parent=arrival.parent, moving=moving) as (connection, whole):

        def store(space: Space, upload: Upload) -> UploadReport:
            last_times = {n: s.last_at for n, s in load_sensors(connection, space.id).items() if s.last_at is not None}
            readings = _at_free_times(under_present_names(upload, space).readings, last_times, arrival.received_at)
            return store_upload(connection, space, replace(upload, readings=readings))

        return store_by_room(connection, whole, arrival.upload, store)


def _journal(service: Service, home: LiveHome, name: str, group: Group) -> int:
    """The cheap way, a row a reading, for as many of the first arrivals as are certainly new. Returns how many."""
    live = home.spaces[name]
    seen, entries = live.revision, _new_entries(live, group)
    rows = [(live.sensors[n].id, series) for readings in entries for n, series in readings.items()]
    if not entries or not append_journal(service.database, live.space.id, seen, seen + len(entries), rows):
        return 0
    home.absorb(name, entries, seen + len(entries))
    if service.live.cached_home(name) is not home or home.is_stale:
        service.catch_up(name)
    service.live.announce(home.spaces)
    reports = [
        report_upload(now(), replace(arrival.upload, readings=readings), live.sensors, _all_new(readings), 0)
        for (arrival, _), readings in zip(group, entries, strict=False)
    ]
    for (_, future), report in zip(group, reports, strict=False):
        future.set_result(report)
    return len(entries)


def _new_entries(live: LiveSpace, group: Group) -> list[Readings]:
    last_times, entries = live.last_times.copy(), []
    for arrival, _ in group:
        upload = under_present_names(arrival.upload, live.space)
        readings = _at_free_times(upload.readings, last_times, arrival.received_at)
        if len(upload.labels) or upload.rooms or arrival.parent not in (None, live.space.parent):
            break
        readings = {name: in_steady_unit(live.sensors.get(name), series) for name, series in readings.items()}
        if not 0 < sum(map(len, readings.values())) <= _MAX_ENTRY_READINGS:
            break
        if not all(_only_appends(live, name, series, last_times) for name, series in readings.items()):
            break
        last_times.update((name, int(series.times[-1])) for name, series in readings.items())
        entries.append(readings)
    return entries


def _only_appends(live: LiveSpace, name: str, series: Series, last_times: Mapping[str, int]) -> bool:
    if name not in last_times or not len(series):
        return False
    sensor = live.sensors[name]
    return (
        int(series.times[0]) > last_times[name]
        and (series.device_class in (None, sensor.device_class) or sensor.device_class == LABEL)
        and all(unit == sensor.unit for _, unit in series.units)
    )


def _all_new(readings: Readings) -> dict[str, Added]:
    return {name: Added(new=len(series)) for name, series in readings.items()}


def _fold_if_full(service: Service, name: str) -> None:
    live = service.live.cached(name)
    if live and live.journal_length >= MAX_JOURNAL_ENTRIES:
        with service.changing(name) as (connection, space):
            add_readings(connection, space.id, {})


def _at_free_times(readings: Readings, last_times: Mapping[str, int], received_at: int | None) -> Readings:
    """Two readings that arrive within one millisecond are still two, and the later one holds."""
    moved = {
        name: replace(series, times=series.times + (ahead + 1))
        for name, series in readings.items()
        if len(series) == 1 and series.times[0] == received_at and name in last_times
        if 0 <= (ahead := last_times[name] - int(series.times[0])) < MINUTE
    }
    return readings | moved
