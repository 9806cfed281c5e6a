"""A typed client of a running service."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack
from urllib.parse import quote

from occupancy.errors import InvalidInputError, JobFailedError
from occupancy.library.connection import Connection, space_path
from occupancy.library.results import Forecast, Job, Label, Override, Prediction, Recorded, Space, Version, parse

if TYPE_CHECKING:
    from occupancy.library.tables import Table

Moment: TypeAlias = datetime | str
Values: TypeAlias = Mapping[str, float | bool | str]


class ReadSettings(TypedDict, total=False):
    timezone: str
    date_order: Literal["dmy", "mdy", "ymd"]
    decimal: Literal["point", "comma"]
    sensor: str


class FitSettings(ReadSettings, total=False):
    parent: str
    label: str
    features: Literal["activity", "raw"]
    max_components: int
    seed: int


class SpaceSettings(TypedDict, total=False):
    parent: str | None
    timezone: str
    retention_days: int | None
    min_hold_seconds: int | None
    max_hold_seconds: int | None
    preference: Literal["comfort", "balanced", "energy"]


class Client(Connection):
    """The main calls of the HTTP API. `call` reaches every other one.

    A time without a zone is in the space's. Every refusal is raised as a subclass of `OccupancyError`.
    """

    def predict(
        self,
        space: str = "default",
        readings: Values | None = None,
        *,
        at: Moment | None = None,
        version: int | None = None,
        explain: bool = False,
    ) -> Prediction:
        """One answer, by default for now. `readings` are laid over the stored ones, and are not kept."""
        query = {"space": space, "at": _text(at), "version": version, "explain": explain}
        if taken := sorted(query.keys() & (readings or {})):
            raise InvalidInputError(f"A sensor called {taken[0]!r} can only be asked about in a table.")
        return parse(Prediction, self.call("GET", "/predict", {**(readings or {}), **query}))

    def predict_table(
        self,
        table: "Table",
        space: str = "default",
        *,
        version: int | None = None,
        explain: bool = False,
        **settings: Unpack[ReadSettings],
    ) -> list[Prediction]:
        """An answer for each row. A table of times alone is answered from the stored readings. Nothing is kept."""
        answer = self._send("/predict", table, {"space": space, "version": version, "explain": explain, **settings})
        return parse(list[Prediction], answer["predictions"])

    def forecast(
        self, space: str = "default", *, at: Moment | None = None, hours: float = 4, step: int = 60
    ) -> Forecast:
        """The chance that the space is occupied every `step` minutes after `at`, which by default is now."""
        query = {"space": space, "at": _text(at), "hours": hours, "step": step}
        return parse(Forecast, self.call("GET", "/forecast", query))

    def record(self, space: str, readings: Values, *, at: Moment | None = None, parent: str | None = None) -> Recorded:
        """Store readings, by default as of now, and get the present answer. With none, it is a heartbeat."""
        body = {**readings, "timestamp": _text(at)} if at is not None and readings else dict(readings)
        return parse(Recorded, self.call("POST", "/readings", {"space": space, "parent": parent}, json=body))

    def fit(
        self,
        table: "Table | None" = None,
        space: str = "default",
        *,
        wait: bool = True,
        **settings: Unpack[FitSettings],
    ) -> Job:
        """Upload history and train on it, or with no table retrain. If it waits, a failure is a `JobFailedError`."""
        query = {"space": space, **settings}
        job = parse(Job, self.call("POST", "/fit", query) if table is None else self._send("/fit", table, query))
        if not wait:
            return job
        ended = replace(parse(Job, self.follow(job.id)), upload=job.upload)
        if ended.status != "succeeded":
            raise JobFailedError(ended.error or "The job was cancelled.")
        return ended

    def job(self, job_id: str) -> Job:
        return parse(Job, self.call("GET", _job_path(job_id)))

    def follow(self, job_id: str, progress: Callable[[dict[str, Any]], None] | None = None) -> dict[str, Any]:
        """Wait until a job has ended, and give it as JSON. `progress` is shown it meanwhile."""
        started = time.monotonic()
        while True:
            job: dict[str, Any] = self.call("GET", _job_path(job_id))
            if job["finished_at"]:
                return job
            if progress:
                progress(job)
            time.sleep(min(0.05 + (time.monotonic() - started) / 50, 0.5))

    def label(
        self,
        space: str,
        occupied: bool,
        *,
        at: Moment | None = None,
        start: Moment | None = None,
        end: Moment | None = None,
        count: float | None = None,
    ) -> Label:
        """Say what was true at a moment, by default now, or in a period. It teaches at the next training."""
        label = {"occupied": bool(occupied), "count": count, "at": _text(at), "start": _text(start), "end": _text(end)}
        return parse(Label, self.call("POST", "/labels", {"space": space}, json=[label])["labels"][0])

    def override(self, space: str, occupied: bool, minutes: float = 30) -> Override:
        """Set the answer by hand for a while."""
        body = {"occupied": bool(occupied), "minutes": minutes}
        return parse(Override, self.call("PUT", space_path(space, "override"), json=body))

    def clear_override(self, space: str) -> None:
        self.call("DELETE", space_path(space, "override"))

    def spaces(self) -> list[Space]:
        return parse(list[Space], self.call("GET", "/spaces")["spaces"])

    def space(self, space: str = "default") -> Space:
        return parse(Space, self.call("GET", space_path(space)))

    def configure(self, space: str, **settings: Unpack[SpaceSettings]) -> Space:
        return parse(Space, self.call("PATCH", space_path(space), json=settings))

    def versions(self, space: str = "default") -> list[Version]:
        return parse(list[Version], self.call("GET", space_path(space, "models"))["models"])

    def export(self, space: str, path: str | PathLike[str]) -> None:
        """Save everything about a space, in a file that another service can import."""
        self.save(space_path(space, "export"), path)

    def _send(self, path: str, table: "Table", query: dict[str, Any]) -> Any:
        from occupancy.library.tables import as_body  # it needs Arrow, which is slow to load

        with as_body(table) as (body, implied):
            return self.call("POST", path, implied | query, content=body)


def _job_path(job_id: str) -> str:
    return f"/jobs/{quote(job_id, safe='')}"


def _text(moment: Moment | None) -> str | None:
    return None if moment is None else moment.isoformat() if isinstance(moment, datetime) else str(moment)
