"""Store a file of several rooms, each in its own space."""

from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Connection

from occupancy.errors import ConflictError
from occupancy.formats import Upload
from occupancy.preparation.rooms import makes_a_home, readings_by_space
from occupancy.spaces.ingest.report import UploadReport
from occupancy.spaces.layout import place
from occupancy.store.homes import load_home
from occupancy.store.sensors import load_sensors
from occupancy.store.spaces import Space, get_space, lock_space


def store_by_room(
    connection: Connection, space: Space, upload: Upload, store: Callable[[Space, Upload], UploadReport]
) -> UploadReport:
    """`store` each room's part, and make the rooms that are new. Hold `lock_layout` for changing, and the space."""
    if not upload.rooms:
        return store(space, upload)
    home = load_home(connection, space)
    if not home.children(space.name) and not makes_a_home(upload, load_sensors(connection, space.id)):
        return store(space, upload.as_one_space())
    parts = readings_by_space(home.spaces, space.name, upload)
    own = replace(upload, readings=parts.pop(space.name), rooms={})
    reports = [store(_room(connection, space, name), Upload(upload.format, part)) for name, part in parts.items()]
    report = store(get_space(connection, space.name), own)
    for part in reports:
        report.stored += part.stored
        report.repeated += part.repeated
        report.changed += part.changed
        report.sensors += part.sensors
        report.skipped += part.skipped
        report.notes += [note for note in part.notes if note not in report.notes]
    if parts:
        report.notes.append(f"The rows were shared out among these rooms: {', '.join(parts)}.")
    return report


def _room(connection: Connection, space: Space, name: str) -> Space:
    room = lock_space(connection, name, create=True)
    theirs = load_home(connection, room)
    if space.name in theirs.spaces:
        return room
    if len(theirs.spaces) > 1:
        raise ConflictError(
            f"The file names the room {name!r}, and the home {theirs.top.name!r} has a space of that name. "
            "Nothing was stored. Give the room another name in the file."
        )
    return place(connection, room, space.name)
