"""Write a whole space, with the spaces below it, to one file."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import orjson
from sqlalchemy import Connection

from occupancy.errors import TooLargeError
from occupancy.formats import MAX_BODY_BYTES
from occupancy.readings import Series
from occupancy.readings.times import EARLIEST, LATEST
from occupancy.spaces.service import Service
from occupancy.spaces.transfer.archive import (
    MANIFEST,
    MAX_UNPACKED_BYTES,
    PIECE_READINGS,
    RECORDS,
    VECTORS,
    ExclusionRecord,
    LabelRecord,
    Manifest,
    model_entry,
    piece_entry,
    room_folder,
)
from occupancy.spaces.transfer.records import Records
from occupancy.spaces.transfer.streams import Pieces, prepared
from occupancy.store.homes import Home, load_home
from occupancy.store.labels import list_exclusions, list_labels
from occupancy.store.readings import load_page
from occupancy.store.sensors import Sensor, load_sensors
from occupancy.store.vectors import load_vectors
from occupancy.store.versions import get_version, list_versions


@prepared
def export_space(service: Service, name: str) -> Pieces:
    with TemporaryFile() as file:
        with service.reading(name) as (connection, space):
            _write(connection, load_home(connection, space), name, file)
        _require_importable(file.tell(), MAX_BODY_BYTES)
        yield b""
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")


def _require_importable(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"The export is over {limit // 2**20:,} MiB, which no import takes. Make a backup instead.")


def _write(connection: Connection, home: Home, name: str, file: IO[bytes]) -> None:
    members = (home.spaces[member] for member in (name, *home.descendants(name)))
    readings = sum(sensor.readings for space in members for sensor in load_sensors(connection, space.id).values())
    _require_importable(16 * readings, MAX_UNPACKED_BYTES)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        manifest = _write_space(connection, home, name, archive, "")
        archive.writestr(MANIFEST, orjson.dumps(manifest.model_dump()))
        _require_importable(sum(entry.file_size for entry in archive.infolist()), MAX_UNPACKED_BYTES)


def _write_space(connection: Connection, home: Home, name: str, archive: ZipFile, folder: str) -> Manifest:
    space = home.spaces[name]
    sensors, versions = list(load_sensors(connection, space.id).values()), list_versions(connection, space.id)
    for index, sensor in enumerate(sensors):
        for piece, part in enumerate(_pieces(connection, sensor)):
            steps, values = np.diff(part.times, prepend=0).astype("<i8"), part.values.astype("<f8")
            archive.writestr(folder + piece_entry(index, piece), steps.tobytes() + values.tobytes())
    if vectors := load_vectors(connection, space.id):
        archive.writestr(folder + VECTORS, vectors.rows.astype("<f8").tobytes())
    for version in versions:
        _, model = get_version(connection, space, version.number)
        archive.writestr(folder + model_entry(version.number), orjson.dumps(model))
    archive.writestr(folder + RECORDS, Records.load(connection, space.id).model_dump_json())
    contents = {
        "name": space.name,
        "space": space,
        "sensors": sensors,
        "vectors": {"names": vectors.names, "units": vectors.units, "rows": len(vectors)} if vectors else None,
        "labels": _as_json(LabelRecord, list_labels(connection, space.id)),
        "exclusions": _as_json(ExclusionRecord, list_exclusions(connection, space.id)),
        "versions": versions,
        "rooms": [
            _write_space(connection, home, room, archive, folder + room_folder(index))
            for index, room in enumerate(home.children(name))
        ],
    }
    return Manifest.model_validate(contents)


def _as_json(record: type[LabelRecord | ExclusionRecord], rows: Iterable[object]) -> orjson.Fragment:
    text = BytesIO()
    text.write(b"[")
    for index, row in enumerate(rows):
        text.write(b"," * bool(index) + record.model_validate(row).model_dump_json().encode())
    text.write(b"]")
    return orjson.Fragment(text.getvalue())


def _pieces(connection: Connection, sensor: Sensor) -> Iterator[Series]:
    held, start = Series.of((), ()), EARLIEST
    while start <= LATEST:
        page, start = load_page(connection, sensor, start, LATEST)
        held = held.merged(page)
        while len(held) >= PIECE_READINGS or (len(held) and start > LATEST):
            yield held.take(slice(PIECE_READINGS))
            held = held.take(slice(PIECE_READINGS, None))
