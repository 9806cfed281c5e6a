"""Answers for each row of an upload, as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import orjson
from numpy.typing import NDArray

from occupancy.errors import InvalidInputError
from occupancy.formats import NO_TIME, Body, ReadOptions, Upload, read_upload
from occupancy.model import Predictions, predict_vectors
from occupancy.model.prediction import PRECISION
from occupancy.preparation.rooms import readings_by_space
from occupancy.readings import Readings, Times, iso_times, merge_readings
from occupancy.spaces.inference.feeds import Feeds
from occupancy.spaces.inference.predictions import NO_MODEL, Row, misnamed, no_answer
from occupancy.spaces.ingest.uploads import under_present_names
from occupancy.spaces.service import Service

PIECE_ROWS = 8000
_PROBABILITIES = ("probability", "cluster_probability")
_BYTES_A_ROW, _BYTES_A_READING = 300, 48  # about what answering takes, beyond reading the upload


@dataclass(frozen=True, slots=True)
class Batch:
    """`answers` has one for each row that is `answered`, and is None where there is no model."""

    space: str
    version: int | None
    ignored: list[str]
    times: Times
    answered: NDArray[np.bool_]
    answers: Predictions | None
    reason: str = NO_MODEL  # why there are no answers

    def json(self) -> Iterator[bytes]:
        """In pieces, since encoding a large batch at once would hold up every other request."""
        head = {"space": self.space, "model_version": self.version, "ignored": self.ignored}
        yield orjson.dumps(head)[:-1] + b',"predictions":['
        refusal = self._rest(no_answer("This row's time could not be read." if self.answers else self.reason))
        done = 0
        for start in range(0, len(self.times), PIECE_ROWS):
            times, answered = self.times[start : start + PIECE_ROWS], self.answered[start : start + PIECE_ROWS]
            wanted = np.arange(done, done := done + int(answered.sum()))
            rests = _spread(self._encoded(wanted), answered, refusal)
            timed = times != NO_TIME
            moments = _spread([f'"{text}"' for text in iso_times(times[timed])], timed, "null")
            piece = ",".join([f'{{"at":{at},{rest}' for at, rest in zip(moments, rests, strict=True)])
            yield (f",{piece}" if start else piece).encode()
        yield b"]}"

    def _encoded(self, rows: NDArray[np.intp]) -> list[str]:
        """But for their probabilities, a room has few different answers, and each is encoded once."""
        if self.answers is None or not len(rows):
            return []
        answers, numbers = self.answers.take(rows), _probability_texts()
        distinct, which = answers.distinct(by_probability=False)
        texts = [self._rest({name: row[name] for name in row if name not in _PROBABILITIES}) for row in distinct]
        return [
            f'"probability":{numbers[own]},"cluster_probability":{numbers[share]},{texts[index]}'
            for own, share, index in zip(*answers.shown_probabilities().tolist(), which, strict=True)
        ]

    def _rest(self, row: Row) -> str:
        """All of a row but its opening brace and time."""
        return orjson.dumps({"space": self.space, **row, "model_version": self.version})[1:].decode()


def predict_upload(
    service: Service, name: str, body: Body, options: ReadOptions, version: int | None, explain: bool
) -> Batch:
    """One prediction a row, in the upload's order. Rows of times alone are answered from the stored readings."""
    home = service.live.current_home(name)
    layout, timezone = home.layout, options.timezone or home.layout.top.timezone
    upload = read_upload(
        body, replace(options, timezone=timezone, times_suffice=True, by_room=bool(layout.children(name)))
    )
    upload = under_present_names(upload, layout.spaces[name])
    vectors = None if upload.readings else upload.vectors
    times = np.full(len(vectors), NO_TIME) if vectors else upload.row_times
    if not len(times):
        raise InvalidInputError("The body holds neither readings nor times to predict for.")
    if options.budget:
        every = (series for readings in (upload.readings, *upload.rooms.values()) for series in readings.values())
        options.budget.hold(_BYTES_A_ROW * len(times) + _BYTES_A_READING * sum(map(len, every)))
    timed, served = times != NO_TIME, home.served
    if version is not None:
        with service.database.read() as connection:
            served = home.version(connection, version)
    number, model, feeds = served.version_for(name), served.model_for(name), served.feeds[name]
    if model is None:
        return Batch(name, None, [], times, np.zeros_like(timed), None)
    given = (*upload.readings, *(upload.vectors.names if upload.vectors else ()))
    if reason := misnamed(given, feeds):
        return Batch(name, number, list(given), times, np.zeros_like(timed), None, reason)
    if vectors:
        answered, answers = ~timed, predict_vectors(model, feeds.vector_inputs(vectors), explain, served.key(name))
    else:
        with service.database.read() as connection:
            readings = served.history_for(connection, times[timed])
        for room, sent in readings_by_space(layout.spaces, name, upload).items():
            if room not in layout.spaces:
                raise InvalidInputError(f"The home {layout.top.name!r} has no room {room!r}.")
            own, key = served.feeds[room], served.key(room)
            sent = under_present_names(Upload(upload.format, sent), layout.spaces[room]).readings
            # Each is converted before they are mixed, as the two may be in different units.
            readings[key] = merge_readings(readings[key], own.inputs(_in_known_units(sent, own)))
        answered, answers = timed, served.predict(readings, times[timed], [name], explain)[name]
    return Batch(name, number, served.ignored(name, given), times, answered, answers)


def _in_known_units(readings: Readings, feeds: Feeds) -> Readings:
    return {
        name: replace(series, units=series.units or feeds.sensors[name].units)
        for name, series in readings.items()
        if name in feeds.passed
    }


@cache
def _probability_texts() -> list[str]:
    return [*(str(steps / PRECISION) for steps in range(PRECISION + 1)), "null"]


def _spread(texts: list[str], places: NDArray[np.bool_], filler: str) -> list[str]:
    if len(texts) == len(places):
        return texts
    remaining = iter(texts)
    return [next(remaining) if taken else filler for taken in places.tolist()]
