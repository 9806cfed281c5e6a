from types import SimpleNamespace

import pytest

from occupancy.readings import times
from tests.lifecycle.scenes import day, days, usual


@pytest.fixture
def clock(monkeypatch):
    """Set `clock.now` to move the service's time."""
    clock = SimpleNamespace(now=day(14))
    monkeypatch.setattr(times, "time", SimpleNamespace(time_ns=lambda: clock.now * 1_000_000))
    return clock


@pytest.fixture
def settled(api):
    """The API, with the office's first two weeks fitted as version 1."""
    assert api.fit(days(usual(), 0, 14))["promoted"]
    return api
