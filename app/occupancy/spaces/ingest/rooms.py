"""Share out one file among the rooms that its `room` or `area` column names."""

from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Connection

from occupancy.errors import ConflictError, TooLargeError
from occupancy.formats import Upload
from occupancy.readings import Readings, merge_readings
from occupancy.spaces.fields import space_name
from occupancy.spaces.ingest.report import UploadReport
from occupancy.spaces.layout import MAX_HOME_SPACES, place
from occupancy.store.homes import Home, load_home
from occupancy.store.sensors import load_sensors
from occupancy.store.spaces import Space, get_space, lock_space


def store_by_room(
    connection: Connection, space: Space, upload: Upload, store: Callable[[Space, Upload], UploadReport]
) -> UploadReport:
    """`store` each room's part, and make the rooms that are new. Hold `lock_layout` for changing, and the space."""
    if not upload.rooms or not _is_of_a_home(connection, space, upload):
        return store(space, upload.as_one_space())
    if len(upload.rooms) >= MAX_HOME_SPACES:
        raise TooLargeError(
            f"The file names {len(upload.rooms):,} rooms, and a home can have {MAX_HOME_SPACES} spaces."
        )
    parts = readings_by_space(load_home(connection, space), space.name, upload)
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


def readings_by_space(home: Home, name: str, upload: Upload) -> dict[str, Readings]:
    """Rows that name no room are the space's own. A room that the home has may be written in another case."""
    spellings = {member.casefold(): member for member in home.spaces}
    parts = {name: upload.readings}
    for text, readings in upload.rooms.items():
        room = space_name(text)
        room = room if room in home.spaces else spellings.get(room.casefold(), room)
        parts[room] = merge_readings(parts.get(room, {}), readings)
    return parts


def _is_of_a_home(connection: Connection, space: Space, upload: Upload) -> bool:
    """A file of one room is that space's own, and so is one whose sensors the space already has."""
    if load_home(connection, space).children(space.name):
        return True
    known = load_sensors(connection, space.id)
    return len(upload.rooms) > 1 and not any(name in known for own in upload.rooms.values() for name in own)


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
