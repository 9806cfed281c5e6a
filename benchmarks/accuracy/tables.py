"""The tables of the pages on accuracy, by the name of their marker."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial

import numpy as np

from benchmarks.accuracy import peers
from benchmarks.accuracy.ablation import ablate
from benchmarks.accuracy.bystanders import BYSTANDERS
from benchmarks.accuracy.constants import home_sensitivity, room_sensitivity
from benchmarks.accuracy.home_changes import CHANGES
from benchmarks.accuracy.homes import Home, score_home, simulated
from benchmarks.accuracy.perturbations import PERTURBATIONS, joined, swapped
from benchmarks.accuracy.scoring import Scores, fit, judged, over_buildings, score, stream
from benchmarks.accuracy.spaces import Space
from occupancy.model import TOP, predict
from occupancy.model.hyperparameters import Hyperparameters

_score = cache(score)
_HOME_COLUMNS = ["F1", "Wrong minutes", "False offs", "Anyone home", "Asleep"]


@cache
def _peer_scores(space: Space) -> Scores:
    every = peers.LABEL_FREE | peers.SUPERVISED
    return {name: judged(space, peer(space).astype(float))["accuracy"] for name, peer in every.items()}


def _summary(spaces: list[Space]) -> str:
    theirs = over_buildings(spaces, [_peer_scores(space) for space in spaces])
    ours = over_buildings(spaces, [_score(space) for space in spaces])
    rows = [
        *([name, "none", theirs[name]] for name in peers.LABEL_FREE),
        ["**This service**", "none", ours["no_labels"]],
        ["**This service**, from one row with no recent history", "none", ours["snapshot"]],
        *([name, "every training row", theirs[name]] for name in peers.SUPERVISED),
        ["**This service**", "20 answers", ours["answers_20"]],
    ]
    return _table(["Method", "Labels", "Balanced accuracy"], rows)


def _spaces(spaces: list[Space]) -> str:
    results = [
        {column: _score(space)[column] for column in ("no_labels", "snapshot", "answers_20", "flips", "brier")}
        | {"free": max(_peer_scores(space)[name] for name in peers.LABEL_FREE)}
        | {"supervised": max(_peer_scores(space)[name] for name in peers.SUPERVISED)}
        for space in spaces
    ]
    headings = ["No labels", "One row", "20 answers", "Flips", "Brier", "Best label-free peer", "Best supervised peer"]
    return _by_space(headings, spaces, results)


def _counts(spaces: list[Space]) -> str:
    spaces = [space for space in spaces if space.counts]
    results = [
        {
            "people": space.labels[space.cut :].mean(),
            "ours": _score(space)["count_mae"],
            "forest": np.abs(peers.forest_counts(space) - space.labels[space.cut :]).mean(),
        }
        for space in spaces
    ]
    return _by_space(["Mean head count", "Error with 20 answers", "Forest's error with every label"], spaces, results)


def _ablation(spaces: list[Space]) -> str:
    forward, backward = [ablate(space) for space in spaces], [ablate(swapped(space)) for space in spaces]
    rows = [
        [
            stage,
            *over_buildings(spaces, [result[stage] for result in forward]).values(),
            over_buildings(spaces, [result[stage] for result in backward])["accuracy"],
        ]
        for stage in forward[0]
    ]
    return _table(["Stage", "Balanced accuracy", "Flips", "Brier", "Accuracy, periods swapped"], rows)


def _changed(changes: Mapping[str, Callable[[Space], Space | None]], spaces: list[Space]) -> str:
    rows = []
    for name, perturb in changes.items():
        if changed := [result for space in spaces if (result := perturb(space))]:
            scores = [judged(space, stream(space, fit(space))) for space in changed]
            rows.append([name, len(changed), *over_buildings(changed, scores).values()])
    return _table(["The same spaces", "Spaces", "Balanced accuracy", "Flips", "Brier"], rows)


def _joined(spaces: list[Space]) -> str:
    spaces, rows = joined(spaces), []
    for building in dict.fromkeys(space.building for space in spaces):
        pairs = [
            (s.labels, predict(fit(s), {TOP: s.readings()}, s.times)[TOP].occupied)
            for s in spaces
            if s.building == building
        ]
        shares = [
            (np.mean(truth > 0), np.mean(said[truth > 0] == 1), np.mean(said[truth == 0] == 0)) for truth, said in pairs
        ]
        rows.append([building, len(pairs), *np.mean(shares, axis=0).tolist()])
    return _table(["Building", "Pairs", "Time occupied", "Right when occupied", "Right when empty"], rows)


def _constants(spaces: list[Space]) -> str:
    return _table(["Constant", "Value", "Worst", "Best", "Chosen on the other buildings"], room_sensitivity(spaces))


def _homes(homes: list[Home]) -> str:
    scores = [score_home(home, home.fit(), forecasts=True) for home in homes]
    rows = [[f"`{home.name}`", *own.values()] for home, own in zip(homes, scores, strict=True)]
    return _table(["Home", *_HOME_COLUMNS, "Brier, 1 h", "Brier, 4 h"], [*rows, ["**Mean**", *_mean(scores)]])


def _changed_homes(homes: list[Home]) -> str:
    runs = {name: [(changed, changed.fit()) for changed in map(change, homes)] for name, change in CHANGES.items()}
    runs["Priors alone, with no learning"] = [(home, home.fit(Hyperparameters(rounds=0))) for home in homes]
    rows = [[name, *_mean([score_home(*run) for run in own])] for name, own in runs.items()]
    return _table(["The same homes", *_HOME_COLUMNS], rows)


def _simulated_homes(_: list[Home]) -> str:
    """With a seed that nothing was tuned on."""
    homes = [simulated(name, seed=11) for name in ("single", "single_weak", "couple", "couple_cat_vacuum", "family")]
    rows = [[f"`{home.name}`", *score_home(home, home.fit()).values()] for home in homes]
    return _table(["Simulated home", *_HOME_COLUMNS], rows)


def _home_constants(homes: list[Home]) -> str:
    return _table(["Constant", "Value", "Worst F1", "Best F1", "Chosen on the other homes"], home_sensitivity(homes))


def _mean(scores: list[Scores]) -> list[float]:
    return np.mean([list(own.values()) for own in scores], axis=0).tolist()


def _by_space(headings: list[str], spaces: list[Space], results: list[Scores]) -> str:
    rows = [[f"`{space.name}`", *result.values()] for space, result in zip(spaces, results, strict=True)]
    return _table(["Space", *headings], [*rows, ["**Mean over buildings**", *over_buildings(spaces, results).values()]])


def _table(headings: list[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [
        [f"{cell:.{3 if cell < 3 else 1}f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in (headings, ["---"] * len(headings), *lines))


HOME_TABLES: dict[str, Callable[[list[Home]], str]] = {
    "homes": _homes,
    "changed_homes": _changed_homes,
    "simulated_homes": _simulated_homes,
    "home_constants": _home_constants,
}
ROOM_TABLES: dict[str, Callable[[list[Space]], str]] = {
    "summary": _summary,
    "spaces": _spaces,
    "counts": _counts,
    "ablation": _ablation,
    "robustness": partial(_changed, PERTURBATIONS),
    "joined": _joined,
    "bystanders": partial(_changed, BYSTANDERS),
    "constants": _constants,
}
