"""Each sensor's push for or against, in log-odds."""

from dataclasses import replace
from typing import Any

import numpy as np

from occupancy.estimator.events import INSIDE, SEEN, last_active
from occupancy.estimator.judgement import Judge
from occupancy.estimator.model import Model
from occupancy.estimator.senses import Present
from occupancy.estimator.triggers import Role
from occupancy.estimator.wording import listed, phrases
from occupancy.readings import Times, Values


def explain_rows(
    model: Model, present: Present, signs: Values, slots: Times, held: Values
) -> list[list[dict[str, Any]]]:
    """The strongest first. The clock and the memory are listed too.

    A push is the mean of what the model loses without the sensor, and of what it gains from that sensor alone: by the
    first only, two sensors that agree would each seem to do nothing.
    """
    words, sources = phrases(model.senses), _sources(model, present)
    unproven = replace(model.judge, proofs=np.empty((0, 1)))
    # Proof from a trigger outweighs all else, and would hide what the gauges say.
    ends = {
        direct: (judge, _odds(judge, signs, slots) - _odds(judge, signs * np.nan, slots))
        for direct, judge in ((False, unproven), (True, model.judge))
    }
    levels = signs / _middles(model)
    rows: list[list[dict[str, Any]]] = [[] for _ in slots]
    for names, own in sources:
        judge, whole = ends[not model.raw and own[0] >= len(model.senses.gauge_signs)]
        without, alone = signs.copy(), signs * np.nan
        without[own], alone[own] = np.nan, signs[own]
        pushes = ((whole + _odds(judge, alone, slots) - _odds(judge, without, slots)) / 2).round(3)
        for row, name, push, level in zip(rows, names, pushes.tolist(), levels[own].T.tolist(), strict=True):
            said = [(words[sign][value > 1], value > 1) for sign, value in zip(own, level, strict=True) if value >= 0]
            if said and push == push:
                text = listed([phrase for phrase, active in said if active] or [said[0][0]])
                row.append({"sensor": name, "push": push, "text": text})
    for name, pushes, texts in (
        (
            "time of day",
            model.clock[slots] - model.clock[-1],
            ("usually empty at this time", "usually in use at this time"),
        ),
        ("a moment ago", held, ("it was empty", "it was occupied")),
    ):
        for row, push in zip(rows, pushes.round(3).tolist(), strict=True):
            if push and row:
                row.append({"sensor": name, "push": push, "text": texts[push > 0]})
    return [sorted(row, key=lambda entry: -abs(entry["push"])) for row in rows]


def _odds(judge: Judge, signs: Values, slots: Times) -> Values:
    return judge.odds(signs, judge.states.shares(signs), slots)


def _middles(model: Model) -> Values | float:
    """Above which a sign is called active."""
    mixture = model.judge.states.mixture
    return (mixture.weights @ (mixture.alpha[:, :-1] / mixture.alpha[:, -1:]))[:, None] if model.raw else 1.0


def _sources(model: Model, present: Present) -> list[tuple[list[str], list[int]]]:
    """Each group of signs, and by row the sensor behind it. Pooled triggers are named for the one last active."""
    senses, events = model.senses, model.senses.events
    owners = range(len(senses.gauges)) if senses.raw else [sign.gauge for sign in senses.gauge_signs]
    sources = [
        ([senses.gauges[gauge].name] * len(present.at), [sign for sign, owner in enumerate(owners) if owner == gauge])
        for gauge in dict.fromkeys(owners)
    ]
    with_seen = (SEEN, INSIDE) if SEEN in events.names else ()
    for sees in (True, False):
        pairs = [p for p in zip(events.triggers, present.triggers, strict=True) if (p[0].role is Role.SEES) is sees]
        if pairs:
            last = np.argmax([last_active(trigger, state, present.at) for trigger, state in pairs], axis=0)
            own = [len(owners) + sign for sign, name in enumerate(events.names) if (name in with_seen) is sees]
            sources.append(([pairs[index][0].name for index in last.tolist()], own))
    return sources
