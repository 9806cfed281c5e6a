"""Rows without times. Each is a first reading with nothing before it, so a room's mixture answers alone."""

from collections.abc import Sequence

import numpy as np

from occupancy.features.extraction import DETECTED, FeatureSet
from occupancy.readings import Series, Values, Vectors
from occupancy.sensors.channels import Channel
from occupancy.sensors.classify import kind_by_values
from occupancy.sensors.coding import Coding
from occupancy.sensors.kinds import CONTACTS, TRIGGERS, Kind

_UNWATCHED = 1.3  # timeouts. A detector that is off may have been on a little earlier.


def column_channel(key: str, name: str, column: Values, kind: Kind | None) -> Channel | None:
    known = column[np.isfinite(column)]
    kind = kind or kind_by_values(name, Series(np.arange(len(column)), column))
    if kind in (Kind.IGNORED, Kind.HEARTBEAT, Kind.VACUUM, Kind.ROOM_TRACKER) or not len(known):
        return None
    binary = kind in (*TRIGGERS, Kind.UNKNOWN) and bool(np.isin(known, (0, 1)).all())
    return Channel(key, name, key, Kind.DEVICE_COUNT if kind is Kind.PERSON else kind, binary, coding=Coding())


def vector_features(feature_set: FeatureSet, binary: Sequence[Channel], vectors: Vectors) -> tuple[Values, Values]:
    """The values of the numeric sensors, and the features. binary: the room's on/off channels."""
    values = vectors.select(tuple(sensor.name for sensor in feature_set.sensors)).rows.T.copy()
    for own, sensor in zip(values, feature_set.sensors, strict=True):
        own[sensor.is_error(own)] = np.nan
        own.clip(sensor.low, sensor.high, out=own)
    silences = np.full((len(feature_set.pooled), len(vectors)), np.nan)
    for channel, column in zip(binary, vectors.select(tuple(c.sensor for c in binary)).rows.T, strict=True):
        if channel.kind not in CONTACTS and DETECTED in feature_set.pooled:
            on = channel.coding.decode(Series(np.arange(len(column)), column)).values
            np.fmin(silences[0], (1 - on) * _UNWATCHED * feature_set.timeout, out=silences[0])
    blank = feature_set.context({}, np.zeros(1, dtype=np.int64)).take(np.zeros(len(vectors), dtype=np.int64))
    return values, feature_set.features(values, blank, silences)
