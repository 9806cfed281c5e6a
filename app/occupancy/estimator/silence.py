"""Tell a hub that has gone silent from a room that is quiet."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from occupancy.estimator.gauges import Gauge
from occupancy.readings import Readings, Times


def cut_off(gauges: Sequence[Gauge], readings: Readings, times: Times) -> NDArray[np.bool_]:
    """Air never stands still. If its sensors have fallen silent and so has every other, no old value can be trusted.

    Those that had failed before the last word from any sensor show nothing. `readings` are the model's sensors'.
    """
    air = {gauge.name: gauge for gauge in gauges if gauge.strict}
    heard, expiries = np.full(len(times), -np.inf), [np.full(len(times), -np.inf)]
    for name, given in readings.items():
        if len(series := air[name].without_errors(given) if name in air else given):
            last = series.times.searchsorted(times, side="right") - 1
            reported, values = np.where(last >= 0, series.times[last], -np.inf), series.values[last]
            heard = np.maximum(heard, reported)
            if name in air:
                expiries.append(np.where(np.isnan(values), -np.inf, air[name].expiry(reported, values)))
    deadline = np.max(expiries, axis=0)
    silent: NDArray[np.bool_] = np.isfinite(deadline) & (heard <= deadline) & (deadline < times)
    return silent
