import math

import pytest

from occupancy.formats import arrow_csv, delimited


@pytest.fixture(params=["python", "arrow"])
def both_csv_parsers(request, monkeypatch):
    """Which parser reads a CSV depends on its size, so small examples are put through each."""
    threshold = 0 if request.param == "arrow" else math.inf
    monkeypatch.setattr(delimited, "_WORTH_LOADING_ARROW", threshold)
    monkeypatch.setattr(delimited, "_WORTH_USING_ARROW", threshold)
    monkeypatch.setattr(arrow_csv, "_FEW", 0)
