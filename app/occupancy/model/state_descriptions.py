"""The mixture's states in plain words."""

import numpy as np

from occupancy.features.definition import EVEN, Shape
from occupancy.features.extraction import DETECTED, HANDLED, FeatureSet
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
    DETECTED: (("no one", "detected"), ("someone", "detected")),
    HANDLED: (("nothing", "opened or closed"), ("something", "opened or closed")),
}
_MOST_SUBJECTS = 3


def _phrases(feature_set: FeatureSet) -> list[tuple[Phrase, Phrase]]:
    """For each feature, the words for it at rest and when active."""
    words = []
    for feature in feature_set.numeric:
        sensor = feature_set.sensors[feature.sensor]
        subject = _SUBJECTS.get(sensor.kind, sensor.name)
        rest, active = (_LEVELS.get(sensor.kind) if feature.shape is Shape.LEVEL else None) or _SHAPES[feature.shape]
        words.append(((subject, rest), (subject, active)))
    return words + [_EVENTS[name] for name in feature_set.pooled]


def _listed(said: list[Phrase]) -> str:
    """Such as "CO2 high and rising, power in use"."""
    subjects: dict[str, list[str]] = {}
    for subject, word in dict.fromkeys(said):
        subjects.setdefault(subject, []).append(word)
    lift = _SHAPES[Shape.LIFT][1]
    parts = [f"{name} {' and '.join([w for w in words if w != lift] or words)}" for name, words in subjects.items()]
    return ", ".join(parts[:_MOST_SUBJECTS])


def describe_state(feature_set: FeatureSet, profile: Values, weight: Values) -> str:
    if feature_set.raw:
        return "a cluster of raw readings"
    words, order = _phrases(feature_set), np.argsort(-profile * weight).tolist()
    if active := [words[feature][1] for feature in order if profile[feature] > EVEN]:
        return _listed(active)
    if profile[order[0]] < EVEN / 2:
        return "all quiet"
    return "quiet, after recent activity" if order[0] >= len(feature_set.numeric) else "nearly quiet"
