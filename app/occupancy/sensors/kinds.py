"""What a sensor can measure."""

from enum import StrEnum


class Kind(StrEnum):
    MOTION = "motion"
    PRESENCE = "presence"
    PRESSURE_MAT = "pressure_mat"
    OUTSIDE_DOOR = "outside_door"
    DOOR = "door"
    WINDOW = "window"
    CONTACT = "contact"
    CO2 = "co2"
    VOC = "voc"
    TEMPERATURE = "temperature"
    HUMIDITY = "humidity"
    LIGHT = "light"
    SOUND = "sound"
    POWER = "power"
    ENERGY = "energy"
    MEDIA = "media"
    SWITCH = "switch"
    DEVICE_COUNT = "device_count"
    PERSON = "person"
    ROOM_TRACKER = "room_tracker"
    VACUUM = "vacuum"
    HEARTBEAT = "heartbeat"
    UNKNOWN = "unknown"
    IGNORED = "ignored"


HEARTBEAT = "heartbeat"  # the name of the sensor whose readings only show that the feed is alive

DETECTORS = (Kind.MOTION, Kind.PRESENCE, Kind.PRESSURE_MAT)
CONTACTS = (Kind.OUTSIDE_DOOR, Kind.DOOR, Kind.WINDOW, Kind.CONTACT)
AIR = (Kind.CO2, Kind.TEMPERATURE, Kind.HUMIDITY)
ON_OFF = (*DETECTORS, *CONTACTS, Kind.MEDIA, Kind.SWITCH, Kind.PERSON, Kind.ROOM_TRACKER, Kind.VACUUM)
# The other kinds can be moved by the sun or a machine as well.
OF_PEOPLE = (*DETECTORS, Kind.CO2, Kind.DEVICE_COUNT, Kind.PERSON, Kind.ROOM_TRACKER)
TRIGGERS = (*DETECTORS, *CONTACTS)


def family_of(kind: Kind) -> tuple[Kind, ...]:
    """The kinds that hubs and names do not keep well apart."""
    return next((family for family in (DETECTORS, CONTACTS) if kind in family), (kind,))
