"""Guards the figures for whole homes in docs/accuracy.md."""

from pathlib import Path
from statistics import fmean

import pytest

from benchmarks.accuracy.homes import load_homes, score_home

HOMES = Path(__file__).parents[3] / "shared" / "homes"
pytestmark = pytest.mark.skipif(not HOMES.exists(), reason="../shared/homes is absent")


def test_the_figures_hold():
    scores = [score_home(home, home.fit()) for home in load_homes(HOMES)]
    mean = {column: fmean(score[column] for score in scores) for column in scores[0]}
    assert mean["f1"] > 0.85
    assert mean["wrong_minutes"] < 200
    assert mean["false_offs"] < 5
    assert mean["home"] > 0.92
    assert mean["asleep"] > 0.93
