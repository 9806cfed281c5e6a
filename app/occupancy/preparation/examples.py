"""One space's readings and labels, as training takes them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from occupancy.model import TrainingData
from occupancy.preparation.columns import Described, input_sensors, label_columns, labels_from
from occupancy.readings import Labels, Readings
from occupancy.readings.units import in_unit, standard_unit
from occupancy.sensors.kinds import Kind


def prepare(
    raw: TrainingData, sensors: Mapping[str, Described], truths: Readings
) -> tuple[TrainingData, dict[str, str]]:
    """With each sensor in one standard unit, and the columns of truth made into labels. Also gives those units.

    raw: as it was uploaded, with the labels that people stated. truths: the readings of the label columns.
    """
    inputs = input_sensors(sensors)
    units = {name: standard_unit(sensor.units[0][1]) for name, sensor in inputs.items() if sensor.units}
    data = replace(
        raw,
        readings={name: in_unit(s, units[name]) if name in units else s for name, s in sorted(raw.readings.items())},
        labels=Labels.of().followed_by(*map(labels_from, truths.values()), raw.labels),
        kinds={name: Kind(sensor.kind) for name, sensor in inputs.items() if sensor.kind},
    )
    if (vectors := raw.vectors) is None:
        return data, units
    features = vectors.select(tuple(name for name in vectors.names if name in inputs))
    columns = vectors.select(tuple(name for name in vectors.names if name in label_columns(sensors)))
    vector_labels = np.fmax.reduce(columns.rows, axis=1) if columns.names else None
    return replace(data, vectors=features, vector_labels=vector_labels), features.units | units
