"""Make a new space, and its rooms, from an exported file. All of it is stored, or nothing."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from io import BytesIO
from itertools import groupby
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
import orjson
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from occupancy.errors import BusyError, ConflictError, InvalidInputError, OccupancyError, TooLargeError
from occupancy.formats import Body, Budget
from occupancy.formats.json_text import memory_for
from occupancy.formats.reader import disk_failures
from occupancy.model import Model, Tracker
from occupancy.readings import Series, Values
from occupancy.readings.names import space_name
from occupancy.readings.series import merge_units
from occupancy.spaces.layout import place
from occupancy.spaces.service import Service
from occupancy.spaces.transfer import archive
from occupancy.spaces.transfer.archive import (
    MAX_UNPACKED_BYTES,
    PIECE_READINGS,
    ExclusionRecord,
    LabelRecord,
    Manifest,
    SensorRecord,
    VectorsRecord,
)
from occupancy.spaces.transfer.manifest_text import ManifestText
from occupancy.spaces.transfer.records import MAX_RECORDS_BYTES, Records
from occupancy.store.chunks import merge_into_chunks
from occupancy.store.labels import add_exclusion, insert_labels
from occupancy.store.large_vectors import store_vectors
from occupancy.store.sensors import add_sensor, update_sensor
from occupancy.store.spaces import get_space, lock_space, update_space
from occupancy.store.versions import Version, add_version

MAX_JSON_BYTES = 64 * 2**20
_BLOCK_NUMBERS = 2**21
_TIGHTEST_PACKING = 256  # an export's quick compression does not reach this even on zeros

Record = TypeVar("Record", bound=BaseModel)


class _Archive:
    def __init__(self, body: Body, budget: Budget) -> None:
        file, self.budget = BytesIO(body) if isinstance(body, bytes) else body, budget
        budget.admit(file)
        try:
            self._zip = ZipFile(file)
        except (BadZipFile, ValueError, NotImplementedError, OSError) as error:
            raise InvalidInputError(
                "The file is not an exported space, or it was cut short. Send an export just as it was downloaded. "
                "A history of readings is uploaded, not imported."
            ) from error
        if (unpacked := sum(entry.file_size for entry in self._zip.infolist())) > MAX_UNPACKED_BYTES:
            raise TooLargeError(f"The file unpacks to more than {MAX_UNPACKED_BYTES // 2**30} GiB.")
        budget.spend(max(unpacked - _TIGHTEST_PACKING * file.seek(0, 2), 0))
        manifests = [name for name in self._zip.namelist() if name.rpartition("/")[2] == archive.MANIFEST]
        if len(manifests) != 1:
            found = f"{len(manifests) or 'no'} {archive.MANIFEST}"
            raise InvalidInputError(f"The archive has {found}, so it is not the export of one space.")
        # Some browsers unpack a download, and packing it again puts it in a folder.
        self._folder = manifests[0].removesuffix(archive.MANIFEST)

    def room(self, index: int) -> "_Archive":
        inner = copy(self)
        inner._folder += archive.room_folder(index)
        return inner

    def open(self, name: str, limit: int = MAX_UNPACKED_BYTES) -> IO[bytes]:
        entry = self._zip.getinfo(self._folder + name)
        if entry.file_size > limit:
            raise TooLargeError(f"The file's {name} is over the limit of {limit // 2**20} MiB.")
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError("it was packed again with another method")
        self.budget.spend(entry.file_size // 4)
        return self._zip.open(entry)

    def read(self, name: str, limit: int) -> bytes:
        with self.open(name, limit) as stream:
            return stream.read(limit + 1)  # with a size, no more is ever unpacked

    def read_json(self, name: str, limit: int) -> bytes:
        """Only if it can be parsed within the budget."""
        text = self.read(name, limit)
        self.budget.hold(size := memory_for(text) // 2)  # no table is made of it
        self.budget.hold(-size)
        self.budget.spend(size // 15)
        return text


def import_space(service: Service, name: str, body: Body, budget: Budget) -> None:
    file = _Archive(body, budget)
    with disk_failures(), TemporaryFile() as scratch:
        manifest = _manifest(file, scratch)
        with service.changing(name, create=True, moving=bool(manifest.rooms)) as (connection, space):
            if space.revision > 1:
                raise ConflictError(f"The space {name!r} exists. Import under another name, or delete it first.")
            _store(connection, space.id, file, manifest)
            _store_rooms(connection, name, file, manifest)


def _store_rooms(connection: Connection, parent: str, file: _Archive, manifest: Manifest) -> None:
    for index, record in enumerate(manifest.rooms):
        room = lock_space(connection, space_name(record.name), create=True)
        if room.revision > 1:
            raise ConflictError(
                f"The file holds the room {room.name!r}, and a space of that name exists. Nothing was imported. "
                "Rooms keep their names, so delete that space first."
            )
        _store(connection, room.id, file.room(index), record)
        place(connection, get_space(connection, room.name), parent)
        _store_rooms(connection, room.name, file.room(index), record)


@contextmanager
def _part(name: str) -> Iterator[None]:
    """Whatever is wrong with a part, the user learns which one it is."""
    try:
        yield
    except (TooLargeError, BusyError):
        raise
    except ValidationError as error:
        if error.error_count() > 1000:  # listing them would take more memory than the file did
            raise _damaged(name, "much of it is wrong") from None
        cause = error.errors()[0]
        place = ".".join(map(str, cause["loc"]))
        raise _damaged(f"{name} {place}".strip(), cause["msg"].removeprefix("Value error, ")) from error
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OccupancyError) as error:
        raise _damaged(name, str(error)) from error
    except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise _damaged(name, "it is missing or incomplete") from error


def _damaged(part: str, cause: str) -> InvalidInputError:
    return InvalidInputError(
        f"The file is damaged at {part}: {cause.rstrip('.')}. Nothing was imported; export it again."
    )


def _manifest(file: _Archive, scratch: IO[bytes]) -> Manifest:
    with _part(archive.MANIFEST), file.open(archive.MANIFEST) as stream:
        contents = ManifestText(stream, scratch, file.budget).read()
        ours, newer = contents["format"] == archive.FORMAT, contents["format_version"] > archive.FORMAT_VERSION
        if ours and not newer:
            return Manifest.model_validate(contents)
    raise InvalidInputError(
        "A newer release wrote this file. Upgrade, then import it." if ours else "The file is not an exported space."
    )


def _store(connection: Connection, space_id: int, file: _Archive, manifest: Manifest) -> None:
    update_space(connection, space_id, **manifest.space.model_dump())
    for index, sensor in enumerate(manifest.sensors):
        _store_sensor(connection, space_id, sensor, _pieces(file, index, sensor))
    if manifest.vectors:
        store_vectors(connection, space_id, _vector_blocks(file, manifest.vectors), **manifest.vectors.model_dump())
    for batch in manifest.labels:
        for (source, number), run in groupby(_records("the labels", LabelRecord, batch), lambda x: (x.source, x.round)):
            labels = [(x.start_at, x.end_at, x.occupied, x.people, x.created_at) for x in run]
            insert_labels(connection, space_id, labels, source=source, round=number)
    for batch in manifest.exclusions:
        for period in _records("the excluded periods", ExclusionRecord, batch):
            add_exclusion(connection, space_id, period.start_at, period.end_at, period.note)
    for version in manifest.versions:
        add_version(connection, Version(space_id, **version.model_dump(mode="json")), _model(file, version.number))
    if manifest.format_version > 1:
        with _part(archive.RECORDS):
            records = Records.model_validate_json(file.read_json(archive.RECORDS, MAX_RECORDS_BYTES))
        records.store(connection, space_id)


def _records(name: str, record: type[Record], batch: list[bytes]) -> list[Record]:
    with _part(name):
        return list(map(record.model_validate_json, batch))


def _store_sensor(connection: Connection, space_id: int, record: SensorRecord, pieces: Iterator[Series]) -> None:
    sensor = add_sensor(connection, space_id, record.name)
    edges: list[int] = []
    for piece in pieces:
        merge_into_chunks(connection, sensor.id, piece)
        edges += piece.times[[0, -1]].tolist()
    columns = record.model_dump(mode="json") | {"units": merge_units(tuple(record.units))}
    update_sensor(connection, sensor.id, **columns, first_at=min(edges, default=None), last_at=max(edges, default=None))


def _pieces(file: _Archive, index: int, sensor: SensorRecord) -> Iterator[Series]:
    last = archive.EARLIEST_TIME
    for piece, low in enumerate(range(0, sensor.readings, PIECE_READINGS)):
        count = min(PIECE_READINGS, sensor.readings - low)
        with _part(f"the readings of {sensor.name}"):
            data = file.read(archive.piece_entry(index, piece), 16 * PIECE_READINGS)
            if len(data) != 16 * count:
                raise ValueError("their number is not the one that the file states")
            times = np.cumsum(np.frombuffer(data, "<i8", count))
            values = np.frombuffer(data, "<f8", count, 8 * count)
            if times[0] <= last or (times[1:] <= times[:-1]).any() or times[-1] > archive.LATEST_TIME:
                raise ValueError("their times are out of order or out of range")
            if np.isinf(values).any():
                raise ValueError("a value is infinite")
        last = int(times[-1])
        yield Series(times, values)


def _vector_blocks(file: _Archive, record: VectorsRecord) -> Iterator[Values]:
    width, step = len(record.names), _BLOCK_NUMBERS // len(record.names)
    with _part("the rows without times"), file.open(archive.VECTORS) as stream:
        for low in range(0, record.rows, step):
            rows = min(step, record.rows - low)
            block = np.frombuffer(stream.read(8 * width * rows), "<f8").reshape(rows, width)
            if np.isinf(block).any():
                raise ValueError("a value is infinite")
            yield block
        if not record.rows or stream.read(1):
            raise ValueError("their number is not the one that the file states")


def _model(file: _Archive, number: int) -> dict[str, Any]:
    with _part(f"the model of version {number}"):
        stored: dict[str, Any] = orjson.loads(file.read_json(archive.model_entry(number), MAX_JSON_BYTES))
        # One that cannot answer must be found out now, not by a hub.
        model = Model.from_dict(stored)
        tracker = Tracker(model, {key: {} for key in model.keys})
        for key in model.keys:
            model.describe(key)
            tracker.predict(key, 0, dict.fromkeys(model.sensors(key), 1.0))
    return stored
