import pytest

from tests.hubs import house
from tests.support import home_assistant
from tests.support.mosquitto import Mosquitto, mosquitto_path
from tests.support.processes import Server


def _broker(tmp_path_factory, **options):
    if mosquitto_path() is None:
        pytest.skip("Mosquitto is not installed")
    return Mosquitto(tmp_path_factory.mktemp("broker") / "mosquitto", **options)


@pytest.fixture
def broker(tmp_path_factory, request):
    with _broker(tmp_path_factory, **getattr(request, "param", {})) as broker:
        yield broker


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """One Home Assistant, with a broker. Modules that use it are in the group `home-assistant` of a parallel run."""
    if not home_assistant.is_installed():
        pytest.skip("Home Assistant is not installed: run .ci/install-home-assistant")
    with (
        _broker(tmp_path_factory) as broker,
        home_assistant.HomeAssistant(tmp_path_factory.mktemp("home"), house.areas(), broker, https=True) as home,
    ):
        home.wake_sensors()
        yield home


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "data", log_level="DEBUG") as server:
        yield server
    assert '"level": "error"' not in server.log, server.log
