"""Movements come in bursts, with still spells between them whose lengths have a long tail."""

from dataclasses import dataclass

import numpy as np

from occupancy.readings import SECOND, Times, Values
from occupancy.simulation.diary import Activity
from occupancy.simulation.spans import Spans

# The median seconds between bursts, the spread of their logarithm, and the size of a movement, where a step is 1.
_MANNERS = {
    Activity.WALK: (6, 0.5, 1.0),
    Activity.CHORE: (14, 1.0, 0.9),
    Activity.COOK: (18, 1.1, 0.8),
    Activity.EAT: (55, 1.2, 0.45),
    Activity.TOILET: (60, 1.1, 0.45),
    Activity.SHOWER: (45, 1.2, 0.3),
    Activity.DESK: (100, 1.4, 0.3),
    Activity.WATCH: (200, 1.5, 0.3),
    Activity.READ: (240, 1.5, 0.25),
    Activity.LIE: (160, 1.2, 0.25),
    Activity.SLEEP: (900, 1.1, 0.15),
}


@dataclass(frozen=True, slots=True, eq=False)
class Movements:
    times: Times
    sizes: Values


def movements_during(stays: dict[Activity, Spans], rng: np.random.Generator) -> Movements:
    times, sizes = [np.empty(0, np.int64)], [np.empty(0)]
    for activity, spans in stays.items():
        median, spread, size = _MANNERS[activity]
        within = _bursts(spans, median * SECOND, spread, rng)
        # Coming and going take a few steps, but falling asleep and waking take none.
        edges = [] if activity == Activity.SLEEP else [spans.starts + 300, spans.starts + SECOND, spans.ends - 500]
        times += [within, *edges]
        sizes += [size * rng.lognormal(-0.1, 0.5, len(within)), np.ones(len(edges) * len(spans))]
    return Movements(np.concatenate(times), np.minimum(np.concatenate(sizes), 1))


def _bursts(spans: Spans, median: float, spread: float, rng: np.random.Generator) -> Times:
    """One run of bursts is drawn for all the stays end to end, and each stay goes through it at a pace of its own."""
    pace = rng.lognormal(0, 0.5, len(spans))
    edges = np.append(0, np.cumsum((spans.ends - spans.starts) * pace))
    bursts = np.cumsum(rng.lognormal(np.log(median), spread, int(edges[-1] / median) + 20))
    bursts = bursts[bursts < edges[-1]]
    moments = np.repeat(bursts, rng.geometric(0.5, len(bursts)))
    moments = moments + rng.exponential(min(median, 15 * SECOND), len(moments))
    moments = moments[moments < edges[-1]]
    stay = np.searchsorted(edges, moments, side="right") - 1
    times: Times = spans.starts[stay] + ((moments - edges[stay]) / pace[stay]).astype(np.int64)
    return times
