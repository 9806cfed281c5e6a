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
    UNKNOWN = "unknown"
    IGNORED = "ignored"


# The other kinds can be moved by the sun or a machine as well.
OF_PEOPLE = (Kind.MOTION, Kind.PRESENCE, Kind.PRESSURE_MAT, Kind.CO2, Kind.DEVICE_COUNT)
TRIGGERS = (Kind.MOTION, Kind.PRESENCE, Kind.PRESSURE_MAT, Kind.OUTSIDE_DOOR, Kind.DOOR, Kind.WINDOW, Kind.CONTACT)
