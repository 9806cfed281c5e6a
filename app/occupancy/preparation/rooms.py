"""Share out one file among the rooms that its `room` or `area` column names."""

from collections.abc import Collection

from occupancy.errors import TooLargeError
from occupancy.formats import Upload
from occupancy.readings import Readings, merge_readings
from occupancy.readings.names import space_name

MAX_HOME_SPACES = 50


def makes_a_home(upload: Upload, known: Collection[str] = ()) -> bool:
    """For a space that has no rooms yet. A file of one room is its own, and so is one of sensors that it has."""
    return len(upload.rooms) > 1 and not any(name in known for own in upload.rooms.values() for name in own)


def readings_by_space(members: Collection[str], name: str, upload: Upload) -> dict[str, Readings]:
    """Rows that name no room are the space's own. One of the home's `members` may be written in another case."""
    if len(upload.rooms) >= MAX_HOME_SPACES:
        raise TooLargeError(
            f"The file names {len(upload.rooms):,} rooms, and a home can have {MAX_HOME_SPACES} spaces."
        )
    spellings = {member.casefold(): member for member in members}
    parts = {name: upload.readings}
    for text, readings in upload.rooms.items():
        room = space_name(text)
        room = room if room in members else spellings.get(room.casefold(), room)
        parts[room] = merge_readings(parts.get(room, {}), readings)
    return parts
