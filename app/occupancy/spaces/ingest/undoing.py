"""Note what an upload changes, and undo it exactly."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from occupancy.errors import ConflictError, NotFoundError
from occupancy.formats import Upload
from occupancy.readings import HOUR, Series, Times, Vectors
from occupancy.readings.paging import one_by_one
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.ingest.report import UploadReport
from occupancy.spaces.jobs import JobView
from occupancy.spaces.layout import configure, place
from occupancy.spaces.service import Service
from occupancy.spaces.withdrawal import withdraw_versions
from occupancy.store import labels, uploads
from occupancy.store.erasing import delete_sensor, delete_vectors
from occupancy.store.homes import load_home, top_of
from occupancy.store.label_removals import put_back
from occupancy.store.labels import Label
from occupancy.store.packing import pack_rows, unpack_rows
from occupancy.store.readings import add_readings, load_readings
from occupancy.store.sensors import load_sensors
from occupancy.store.spaces import Space, delete_space, get_space, is_unused, list_spaces, lock_space
from occupancy.store.uploads import Part, StoredUpload
from occupancy.store.vectors import load_vectors, save_vectors

SETTINGS = ("timezone", "features", "max_components", "seed")
_NOTHING = Series.of((), ())


class UploadView(View):
    id: int
    at: Timestamp
    report: UploadReport
    can_undo: bool
    why_not: str | None


class UndoneUpload(View):
    removed: int = Field(description="Readings that it had added.")
    restored: int = Field(description="Readings that have their earlier value again.")
    job: JobView | None


@dataclass(slots=True)
class Receipt:
    """What is needed to undo an upload, gathered before each space takes its part of it.

    parents: of every space, if the file has rooms, which it may make or take into the home.
    overlapping: new readings that fall among stored ones. stored_before: how many those spaces held.
    """

    space: Space
    settings: dict[str, Any]
    parents: dict[int, str | None]
    parts: dict[tuple[int, str], Part] = field(default_factory=dict)
    labels: list[Label] | None = None
    has_vectors: bool = False
    vectors: Vectors | None = None
    overlapping: int = 0
    stored_before: int = 0

    @classmethod
    def begin(cls, connection: Connection, space: Space, upload: Upload) -> "Receipt":
        parents = {other.id: other.parent for other in list_spaces(connection)} if upload.rooms else {}
        return cls(space, _settings(connection, space), parents)

    def note(self, connection: Connection, room: Space, upload: Upload, label_column: str | None) -> None:
        """upload: under the sensors' present names."""
        sensors = load_sensors(connection, room.id)
        self.stored_before += sum(sensor.readings for sensor in sensors.values())
        described = [*(upload.vectors.names if upload.vectors else ()), *([label_column] if label_column else ())]
        for name, new in one_by_one(dict.fromkeys(described, _NOTHING) | upload.readings):
            sensor, stored = sensors.get(name), _NOTHING
            if sensor and len(new):
                around = new.times.item(0) - HOUR, new.times.item(-1) + HOUR
                stored = load_readings(connection, [sensor], *around).get(name, _NOTHING)
                self.overlapping += _among(new.times, stored.times)
            self.parts[room.id, name] = Part.of(sensor, stored, new)
        if len(upload.labels):
            self.labels = labels.list_labels(connection, room.id)
        if upload.vectors:
            self.has_vectors, self.vectors = True, load_vectors(connection, room.id)

    def keep(self, connection: Connection, report: UploadReport) -> int:
        """Call once the upload is stored. Returns its id."""
        space = get_space(connection, self.space.name)
        ids = {
            (room, name): sensor.id
            for room in {room for room, _ in self.parts}
            for name, sensor in load_sensors(connection, room).items()
        }
        settings = _settings(connection, space)
        before: dict[str, Any] = {
            "settings": {key: (old, settings[key]) for key, old in self.settings.items() if old != settings[key]},
            "last_upload": self.space.last_upload,
            "sensors": [(ids[room, name], name) for room, name in self.parts],
        }
        if self.parents:
            rooms = [room.id for room in load_home(connection, space).spaces.values() if room.parent == space.name]
            before["made"] = [room for room in rooms if room not in self.parents]
            before["joined"] = [room for room in rooms if room in self.parents and self.parents[room] is None]
        if self.labels is not None:
            old, new = {x.id for x in self.labels}, {x.id for x in labels.list_labels(connection, space.id)}
            before["labels"] = {
                "added": list(new - old),
                "replaced": [asdict(x) for x in self.labels if x.id not in new],
            }
        if self.has_vectors:
            before["vectors"] = self.vectors and {"names": self.vectors.names, "units": self.vectors.units}
        return uploads.add_upload(
            connection,
            space.id,
            {ids[key]: part for key, part in self.parts.items()},
            at=report.at,
            report=report.model_dump(),
            before=before,
            vectors=pack_rows(self.vectors.rows) if self.vectors else None,
        )


def list_uploads(service: Service, name: str) -> list[UploadView]:
    with service.reading(name) as (connection, space):
        return [
            UploadView(
                id=upload.id,
                at=upload.at,
                report=UploadReport.model_validate(upload.report | {"id": upload.id}),
                can_undo=why_not is None,
                why_not=why_not,
            )
            for upload in uploads.list_uploads(connection, space.id)
            for why_not in [_obstacle(connection, space, upload)]
        ]


def undo_upload(service: Service, name: str, upload_id: int) -> UndoneUpload:
    with service.changing(name, moving=True) as (connection, space):
        return undo(service, connection, space, upload_id)


def undo(service: Service, connection: Connection, space: Space, upload_id: int) -> UndoneUpload:
    """What was learnt from it is undone too. Hold `lock_layout` for changing, and the space."""
    upload = next((known for known in uploads.list_uploads(connection, space.id) if known.id == upload_id), None)
    if upload is None:
        raise NotFoundError(f"The space {space.name!r} has no upload {upload_id} that can still be undone.")
    if obstacle := _obstacle(connection, space, upload):
        raise ConflictError(obstacle)
    _undo_labels_and_vectors(connection, space, upload)
    removed, restored = _undo_readings(connection, space, upload)
    _undo_rooms(connection, space, upload)
    settings = _settings(connection, space)
    earlier = {key: old for key, (old, new) in upload.before["settings"].items() if settings[key] == new}
    if (space.last_upload or {}).get("id") == upload.id:
        earlier["last_upload"] = upload.before["last_upload"]
    space = configure(connection, space, **earlier)
    uploads.delete_upload(connection, upload.id)
    job = withdraw_versions(service, connection, space, upload.at, "upload")
    return UndoneUpload(removed=removed, restored=restored, job=job)


def _settings(connection: Connection, space: Space) -> dict[str, Any]:
    top = top_of(connection, space)
    return {key: getattr(top, key) for key in SETTINGS}


def _among(new: Times, stored: Times) -> int:
    """How many are at other times than the stored ones, and have one of those within an hour on each side."""
    earlier, at, later = (stored.searchsorted(new + shift) for shift in (-HOUR, 0, HOUR))
    return int(((earlier < at) & (at < later) & ~np.isin(new, stored, assume_unique=True)).sum())


def _obstacle(connection: Connection, space: Space, upload: StoredUpload) -> str | None:
    later = [other for other in uploads.list_uploads(connection, space.id) if other.id > upload.id]
    in_the_way = [other.id for other in later if _share_labels_or_vectors(upload, other)]
    if blocker := max([*in_the_way, uploads.last_overlapping_upload(connection, upload.id) or 0]):
        return f"Upload {blocker} came later and covers some of the same readings. Undo that one first."
    rooms, touched = load_home(connection, space).spaces.values(), uploads.touched_sensors(connection, upload.id)
    if not set(touched.values()) <= {room.id for room in rooms}:
        return "A room that it filled has since left this home. Move the room back first."
    present = {name for room in rooms for name in (*load_sensors(connection, room.id), *room.renames)}
    if merged := next((name for id_, name in upload.before["sensors"] if id_ not in touched and name in present), None):
        return f"The sensor {merged!r} has since been merged or made anew, so the upload cannot be undone exactly."
    if not set((upload.before.get("vectors") or {}).get("names", ())) <= set(load_sensors(connection, space.id)):
        return "A column has since been renamed or deleted, so the upload cannot be undone exactly."
    return None


def _share_labels_or_vectors(upload: StoredUpload, later: StoredUpload) -> bool:
    replaced = {label["id"] for label in later.before.get("labels", {}).get("replaced", ())}
    both_have_vectors = "vectors" in upload.before and "vectors" in later.before
    return both_have_vectors or not replaced.isdisjoint(upload.before.get("labels", {}).get("added", ()))


def _undo_labels_and_vectors(connection: Connection, space: Space, upload: StoredUpload) -> None:
    if changed := upload.before.get("labels"):
        added = set(changed["added"])
        labels.delete_labels(connection, [x for x in labels.list_labels(connection, space.id) if x.place in added])
        put_back(connection, space.id, [Label(**fields) for fields in changed["replaced"]])
    if "vectors" in upload.before:
        delete_vectors(connection, space.id)
        if (table := upload.before["vectors"]) and (data := uploads.vectors_before(connection, upload.id)):
            rows = unpack_rows(data, len(table["names"]))
            save_vectors(connection, space.id, Vectors(tuple(table["names"]), rows, table["units"]))


def _undo_rooms(connection: Connection, space: Space, upload: StoredUpload) -> None:
    """A room that has been moved since stays where it is, and one that has been put to use is not deleted."""
    for room in load_home(connection, space).spaces.values():
        if room.parent != space.name:
            continue
        if room.id in upload.before.get("joined", ()):
            place(connection, lock_space(connection, room.name), None)
        elif room.id in upload.before.get("made", ()) and is_unused(connection, lock_space(connection, room.name)):
            delete_space(connection, room.id)


def _undo_readings(connection: Connection, space: Space, upload: StoredUpload) -> tuple[int, int]:
    touched, removed, restored = uploads.touched_sensors(connection, upload.id), 0, 0
    for room in load_home(connection, space).spaces.values():
        if room.id not in touched.values():
            continue
        lock_space(connection, room.name)
        add_readings(connection, room.id, {})  # folds the journal in
        for sensor in (s for s in load_sensors(connection, room.id).values() if s.id in touched):
            gone, back, is_spare = uploads.undo_part(connection, upload.id, sensor)
            removed, restored = removed + gone, restored + back
            if is_spare and sensor.name not in room.renames.values():
                delete_sensor(connection, sensor)
    return removed, restored
