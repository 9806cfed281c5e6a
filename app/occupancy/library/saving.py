"""The file of a fitted model: a zip that holds one JSON document."""

from os import PathLike
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import error as DamagedStreamError

import numpy as np
import orjson

from occupancy.errors import InvalidInputError
from occupancy.library.files import private_file
from occupancy.model import HomeReadings, Model
from occupancy.readings import Series, Times, Vectors

FORMAT = 1
_MEMBER = "fitted.json"


class Saved(NamedTuple):
    name: str
    model: Model
    units: dict[str, dict[str, str]]
    history: HomeReadings
    row_times: Times
    vectors: Vectors | None
    notes: tuple[str, ...]

    def without_readings(self) -> "Saved":
        """The sensors' names and units stay."""
        history = {key: {name: s.take(slice(0)) for name, s in own.items()} for key, own in self.history.items()}
        return self._replace(history=history, row_times=self.row_times[:0], vectors=None, notes=())


def write(path: str | PathLike[str], saved: Saved) -> None:
    document = {"format": FORMAT, **saved._asdict(), "model": saved.model.to_dict()}
    text = orjson.dumps(document, default=np.ascontiguousarray, option=orjson.OPT_SERIALIZE_NUMPY)
    with private_file(path) as file, ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr(_MEMBER, text)


def read(path: str | PathLike[str]) -> Saved:
    try:
        with ZipFile(path) as archive:
            document = orjson.loads(archive.read(_MEMBER))
        if document["format"] != FORMAT:
            raise InvalidInputError(f"{path} is in format {document['format']}, and this release reads {FORMAT}.")
        return _restored(document)
    except (BadZipFile, DamagedStreamError, KeyError, TypeError, ValueError) as error:
        raise InvalidInputError(f"{path} is not a saved model, or it is damaged.") from error


def _restored(document: dict[str, Any]) -> Saved:
    """JSON has null where a value is missing, which numpy reads as NaN."""

    def series(saved: dict[str, Any]) -> Series:
        return Series.of(saved["times"], saved["values"], tuple(map(tuple, saved["units"])), saved["device_class"])

    untimed = document["vectors"]
    return Saved(
        document["name"],
        Model.from_dict(document["model"]),
        document["units"],
        {key: {name: series(saved) for name, saved in own.items()} for key, own in document["history"].items()},
        np.array(document["row_times"], np.int64),
        untimed and Vectors(tuple(untimed["names"]), np.array(untimed["rows"], np.float64), untimed["units"]),
        tuple(document["notes"]),
    )
