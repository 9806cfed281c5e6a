import pytest

from tests.control.den import END, Den, history
from tests.lifecycle.conftest import clock  # noqa: F401


@pytest.fixture
def den(api, clock):  # noqa: F811
    """A simulated room with a motion sensor and a door, trained, and empty in the dead of night."""
    clock.now = END
    assert api.fit(history(), "den")["promoted"]
    den = Den(api, clock)
    assert den.send(hours=3, motion="off", door="on")["occupied"] is False
    return den
