"""Signs and states in plain words."""

import numpy as np

from occupancy.estimator.events import HANDLED, INSIDE, SEEN
from occupancy.estimator.senses import Senses
from occupancy.estimator.signs import EVEN, Shape
from occupancy.readings import Values
from occupancy.sensors.kinds import Kind

Phrase = tuple[str, str]  # a subject, and what is said of it

_SUBJECTS = {
    Kind.CO2: "CO2",
    Kind.VOC: "VOC",
    Kind.TEMPERATURE: "temperature",
    Kind.HUMIDITY: "humidity",
    Kind.LIGHT: "room",
    Kind.SOUND: "sound",
    Kind.POWER: "power",
    Kind.ENERGY: "meter",
    Kind.MEDIA: "media",
    Kind.DEVICE_COUNT: "devices",
    Kind.MOTION: "motion",
}
# (at rest, active)
_LEVELS = {
    Kind.CO2: ("low or falling", "high"),
    Kind.LIGHT: ("dark or dim", "brightly lit"),
    Kind.POWER: ("at standby", "in use"),
    Kind.MEDIA: ("off", "playing"),
    Kind.SWITCH: ("off", "on"),
    Kind.DEVICE_COUNT: ("few or none", "connected"),
    Kind.MOTION: ("absent", "detected"),
    Kind.DOOR: ("shut", "open"),
    Kind.WINDOW: ("shut", "open"),
}
_SHAPES = {
    Shape.LEVEL: ("low", "high"),
    Shape.RISE: ("not rising", "rising"),
    Shape.LIFT: ("no higher than earlier", "higher than earlier"),
    Shape.FLUX: ("steady", "changing"),
}
_EVENTS = {
    SEEN: (("no one", "detected"), ("someone", "detected")),
    HANDLED: (("nothing", "opened or closed"), ("something", "opened or closed")),
    INSIDE: (("no one", "known to be inside"), ("someone", "still inside")),
}
_MOST_SUBJECTS = 3


def phrases(senses: Senses) -> list[tuple[Phrase, Phrase]]:
    """For each sign, the words for it at rest and when active."""
    if senses.raw:
        return [((name, "low"), (name, "high")) for name in senses.names]
    words = []
    for sign in senses.gauge_signs:
        gauge = senses.gauges[sign.gauge]
        subject = _SUBJECTS.get(gauge.kind, gauge.name)
        rest, active = (_LEVELS.get(gauge.kind) if sign.shape is Shape.LEVEL else None) or _SHAPES[sign.shape]
        words.append(((subject, rest), (subject, active)))
    return words + [_EVENTS[name] for name in senses.events.names]


def listed(said: list[Phrase]) -> str:
    """Such as "CO2 high and rising, power in use"."""
    subjects: dict[str, list[str]] = {}
    for subject, word in dict.fromkeys(said):
        subjects.setdefault(subject, []).append(word)
    lift = _SHAPES[Shape.LIFT][1]
    parts = [f"{name} {' and '.join([w for w in words if w != lift] or words)}" for name, words in subjects.items()]
    return ", ".join(parts[:_MOST_SUBJECTS])


def describe_state(senses: Senses, profile: Values, trust: Values) -> str:
    if senses.raw:
        return "a cluster of raw readings"
    words, order = phrases(senses), np.argsort(-profile * trust).tolist()
    if active := [words[sign][1] for sign in order if profile[sign] > EVEN]:
        return listed(active)
    if profile[order[0]] < EVEN / 2:
        return "all quiet"
    return "quiet, after recent activity" if order[0] >= len(senses.gauge_signs) else "nearly quiet"
