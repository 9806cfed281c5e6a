"""Readings in plain words."""

from occupancy.readings import DAY, HOUR, MINUTE, SECOND
from occupancy.sensors.channels import Channel
from occupancy.sensors.kinds import CONTACTS, Kind

# What a number is called, and its unit where none was given.
_QUANTITIES = {
    Kind.CO2: ("CO2", "ppm"),
    Kind.VOC: ("VOC", ""),
    Kind.TEMPERATURE: ("temperature", ""),
    Kind.HUMIDITY: ("humidity", "%"),
    Kind.LIGHT: ("light level", ""),
    Kind.SOUND: ("sound", ""),
    Kind.POWER: ("power", ""),
    Kind.ENERGY: ("meter", ""),
    Kind.DEVICE_COUNT: ("devices", ""),
}
_DETECTIONS = {Kind.MOTION: "motion", Kind.PRESENCE: "presence", Kind.PRESSURE_MAT: "weight on the mat"}
_STEADY = 0.015  # of the value


def duration(span: int) -> str:
    for unit, name, most in ((SECOND, "second", 2 * MINUTE), (MINUTE, "minute", 2 * HOUR), (HOUR, "hour", 2 * DAY)):
        if span < most:
            return f"{span // unit} {name}{'' if span // unit == 1 else 's'}"
    return f"{span // DAY} days"


def sentence(text: str) -> str:
    """A sensor's own name keeps its spelling."""
    return text if {"_", "."} & set(text.partition(" ")[0]) else text[:1].upper() + text[1:]


def number_text(channel: Channel, value: float, earlier: list[float]) -> str:
    """Such as "CO2 1,480 ppm, falling". earlier: the values some minutes before, oldest first, or NaN."""
    if channel.kind in (Kind.SWITCH, Kind.MEDIA):
        return f"{channel.sensor} is {'on' if value > 0 else 'off'}"
    name, unit = _QUANTITIES.get(channel.kind, (channel.sensor, ""))
    figure = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    text, change = f"{name} {figure} {channel.unit or unit}".rstrip(), value - earlier[0]
    if abs(change) <= _STEADY * abs(value):
        return f"{text}, steady"
    if change * (value - earlier[-1]) >= 0 and channel.kind is not Kind.ENERGY:
        return f"{text}, {'rising' if change > 0 else 'falling'}"
    return text


def detector_text(channel: Channel, place: str, *, on: bool, rose: int, quiet: int, used: bool, ended: bool) -> str:
    """rose: how long ago it last came on, if it was `used` at all. quiet: how long it has been known to be off.

    ended: it was seen to go off then, and has not just come back from being unavailable.
    """
    if channel.kind in CONTACTS:
        return f"{channel.sensor} was used {duration(rose)} ago" if used else f"{channel.sensor} has not been used"
    if (what := _DETECTIONS.get(channel.kind)) is None:
        state = ("playing", "off") if channel.kind is Kind.MEDIA else (f"here{place}", "elsewhere")
        return f"{channel.sensor} has been {state[not on]} for {duration(rose if on else quiet)}"
    if on:
        return f"{what}{place} for {duration(rose)}" if rose >= 2 * MINUTE else f"{what}{place} now"
    if place and used:
        return f"last {what}{place}, {duration(quiet)} ago"
    return f"no {what} for {'' if ended else 'at least '}{duration(quiet)}" if quiet >= SECOND else f"no {what}"
