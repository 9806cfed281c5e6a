"""A fitted model of a room or a home, with the readings that it has seen."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from occupancy.errors import InvalidInputError, NotFoundError
from occupancy.formats import NO_TIME, ReadOptions, Upload
from occupancy.library import saving
from occupancy.library.history import span
from occupancy.library.results import Flag, Forecast, Prediction, parse
from occupancy.library.tables import Moment, Table, answers_table, read, read_moment, read_moments
from occupancy.model import TOP, HomeReadings, Model, Tracker, predict, predict_vectors
from occupancy.model.forecast import check_horizon
from occupancy.preparation.rooms import readings_by_space
from occupancy.readings import Readings, Times, Vectors, iso_time, merge_readings
from occupancy.readings.units import columns_in_units, in_unit


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """What `fit` and `load` give. It never changes. Every answer uses only the readings up to its moment.

    Its methods take a `table` of further readings, which are laid over those that it was fitted on and are not kept.
    A time without a zone is in the home's. notes: what was assumed in reading the table that it was fitted on.
    """

    name: str
    _model: Model
    _units: dict[str, dict[str, str]]
    _history: HomeReadings
    _row_times: Times
    _vectors: Vectors | None = None
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        sensors = sum(len(self.sensors(space)) for space in self.spaces)
        return f"FittedModel(spaces={self.spaces}, sensors={sensors}, timezone={self.timezone!r})"

    @property
    def timezone(self) -> str:
        return self._model.timezone

    @property
    def spaces(self) -> list[str]:
        """The room, or the home and then its rooms."""
        return [key or self.name for key in sorted(self._model.keys)]

    def sensors(self, space: str | None = None) -> dict[str, str]:
        """The kind of each sensor that is used."""
        return {name: str(kind) for name, kind in self._model.sensors(self._key(space)).items()}

    def flags(self, space: str | None = None) -> list[Flag]:
        """Reasons to doubt the model."""
        return parse(list[Flag], [asdict(flag) for flag in self._model.flags(self._key(space))])

    def describe(self, space: str | None = None) -> dict[str, Any]:
        """What was learnt: the mixture's `components`, the weekly `rhythm` and a room's `neighbours`."""
        return self._model.describe(self._key(space))

    def predict(
        self,
        table: Table | None = None,
        *,
        at: Moment | Iterable[Moment] | None = None,
        space: str | Iterable[str] | None = None,
        explain: bool = False,
    ) -> pa.Table:
        """An Arrow table with an answer for each time in `at`, or else for each row of the table, in their order.

        With neither, they are the rows that it was fitted on. Several spaces come one after the other.
        """
        keys = [self._key(name) for name in ([space] if space is None or isinstance(space, str) else space)]
        upload = self._read(table)
        vectors = self._vectors if upload is None else None if upload.readings else upload.vectors
        if at is not None:
            times, vectors = read_moments(at, self.timezone), None
        else:
            times = np.full(len(vectors), NO_TIME) if vectors else upload.row_times if upload else self._row_times
        if not keys or (at is None and not len(times)):
            raise InvalidInputError("There is nothing to answer for. Give a space, and a table of readings or times.")
        if vectors:
            rows = np.ones(len(times), np.bool_)
            said = {key: predict_vectors(self._model, self._converted(key, vectors), explain, key) for key in keys}
        else:
            rows = times != NO_TIME
            said = predict(self._model, self._readings(upload), times[rows], keys, explain)
        return pa.concat_tables(
            answers_table(key or self.name, times, said[key], rows, self.timezone, explain) for key in keys
        )

    def explain(self, at: Moment | None = None, *, space: str | None = None, table: Table | None = None) -> Prediction:
        """One answer, with its cause in a sentence and each sensor's push. By default it is for the last reading."""
        key, readings = self._key(space), self._readings(self._read(table))
        moment = self._moment(at, readings)
        (row,) = predict(self._model, readings, [moment], [key], explain=True)[key].rows()
        return parse(Prediction, {"space": key or self.name, "at": iso_time(moment), **row})

    def forecast(
        self,
        at: Moment | None = None,
        *,
        space: str | None = None,
        hours: float = 4,
        step: int = 60,
        table: Table | None = None,
    ) -> Forecast:
        """The chance that the space is occupied every `step` minutes after `at`, by default the last reading."""
        check_horizon(hours, step)
        key, readings = self._key(space), self._readings(self._read(table))
        moment = self._moment(at, readings)
        tracker = Tracker(self._model, readings)
        ahead, reason = tracker.forecast(key, moment, hours, step), tracker.predict(key, moment)["reason"]
        return parse(Forecast, {"space": key or self.name, "at": iso_time(moment), "reason": reason, **ahead.row()})

    def save(self, path: str | PathLike[str], *, readings: bool = True) -> None:
        """As a zip of plain JSON. Without its `readings` it answers only from the tables that it is given later."""
        saved = saving.Saved(
            self.name, self._model, self._units, self._history, self._row_times, self._vectors, self.notes
        )
        saving.write(path, saved if readings else saved.without_readings())

    def _key(self, space: str | None) -> str:
        if space is not None and space not in self.spaces:
            raise NotFoundError(f"There is no space {space!r}. There are: {', '.join(self.spaces)}.")
        return TOP if space is None or space == self.name else space

    def _read(self, table: Table | None) -> Upload | None:
        if table is None:
            return None
        upload = read(table, ReadOptions(timezone=self.timezone, times_suffice=True, by_room=len(self.spaces) > 1))
        parts = readings_by_space(self.spaces, self.name, upload)
        given = {(self._key(space), name) for space, own in parts.items() for name in own}
        given |= {(TOP, name) for name in (upload.vectors.names if upload.vectors else ())}
        # The readings that it was fitted on would otherwise answer "empty" in their place.
        if given and not any(name in self._history[key] or name in self._model.sensors(key) for key, name in given):
            used = ", ".join(name for space in self.spaces for name in self.sensors(space))
            rooms = " A home's table needs its column of rooms." if len(self.spaces) > 1 else ""
            raise InvalidInputError(f"The table has none of the model's sensors, which are: {used}.{rooms}")
        return upload

    def _readings(self, upload: Upload | None) -> HomeReadings:
        """Each part is converted before they are mixed, as the two may be in different units."""
        readings = {key: self._in_units(key, own) for key, own in self._history.items()}
        for space, sent in readings_by_space(self.spaces, self.name, upload).items() if upload else ():
            known = self._history[key := self._key(space)]
            named = {name: replace(s, units=s.units or known[name].units) for name, s in sent.items() if name in known}
            readings[key] = merge_readings(readings[key], self._in_units(key, named))
        return readings

    def _in_units(self, key: str, readings: Readings) -> Readings:
        return {name: in_unit(s, self._units[key].get(name)) for name, s in readings.items() if len(s)}

    def _converted(self, key: str, vectors: Vectors) -> Vectors:
        last = {name: series.unit for name, series in self._history[key].items()}
        units = {name: (last.get(name), self._units[key].get(name)) for name in self._model.sensors(key)}
        return Vectors(tuple(units), columns_in_units(vectors, units))

    def _moment(self, at: Moment | None, readings: HomeReadings) -> int:
        if at is not None:
            return read_moment(at, self.timezone)
        _, last = span(series for own in readings.values() for series in own.values())
        if last is None:
            raise InvalidInputError("The model holds no readings with times. Give it a table of some.")
        return last


def load(path: str | PathLike[str]) -> FittedModel:
    """Open what `FittedModel.save` wrote. It holds data alone, so opening it runs no code."""
    return FittedModel(*saving.read(path))
