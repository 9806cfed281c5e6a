from contextlib import ExitStack

import pytest

from tests.support import home_assistant
from tests.support.mosquitto import Mosquitto, mosquitto_path
from tests.support.processes import Server


def _broker(tmp_path_factory):
    if mosquitto_path() is None:
        pytest.skip("Mosquitto is not installed")
    return Mosquitto(tmp_path_factory.mktemp("broker") / "mosquitto")


@pytest.fixture
def broker(tmp_path_factory):
    with _broker(tmp_path_factory) as broker:
        yield broker


@pytest.fixture(scope="module")
def start_home(tmp_path_factory):
    """Starts a Home Assistant for the module. Tests that share it each use areas of their own."""
    if not home_assistant.is_installed():
        pytest.skip("Home Assistant is not installed: run .ci/install-home-assistant")
    with ExitStack() as running:

        def start(areas, with_broker=False):
            broker = running.enter_context(_broker(tmp_path_factory)) if with_broker else None
            home = running.enter_context(home_assistant.HomeAssistant(tmp_path_factory.mktemp("home"), areas, broker))
            home.wake_sensors()
            return home

        yield start


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "data", log_level="DEBUG") as server:
        yield server
    assert '"level": "error"' not in server.log, server.log
