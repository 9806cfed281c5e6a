import pytest

from tests.homes.flat import history, run


@pytest.fixture
def flat(api):
    """The API, with five simulated days fitted as the home `flat`."""
    job = api.fit(history(), "flat", timezone=run().timezone)
    assert job["status"] == "succeeded", job
    return api
