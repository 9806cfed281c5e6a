"""Arrays and mixtures that pydantic can store as plain JSON."""

from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from occupancy.mixture import Mixture
from occupancy.readings import Values


def _from_json(stored: dict[str, Any]) -> Values:
    return np.array(stored["values"], dtype=float).reshape(stored["shape"])


def to_json(array: Values) -> dict[str, Any]:
    """JSON has no NaN, so it is stored as null."""
    return {"shape": list(array.shape), "values": [None if x != x else x for x in array.ravel().tolist()]}


Array = Annotated[Values, PlainValidator(_from_json), PlainSerializer(to_json)]
StoredMixture = Annotated[Mixture, PlainValidator(Mixture.from_dict), PlainSerializer(Mixture.to_dict)]
