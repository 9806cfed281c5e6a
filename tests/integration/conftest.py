"""One installation serves every test here, so each must leave it as it found it."""

import re
from types import SimpleNamespace

import pytest

from tests.integration.installation import App, Supervisor, answer, becomes, flows, install, registered
from tests.support.home_assistant import HomeAssistant, is_installed, simulated_area
from tests.support.mosquitto import Mosquitto, mosquitto_path
from tests.support.processes import Server
from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually

_COMPLAINT = re.compile(r"Traceback|Detected that|Detected blocking|Template variable|:homeassistant.*automation")


@pytest.fixture(scope="session")
def system(tmp_path_factory):
    """Core is running, and the app is not installed yet."""
    if not (is_installed() and mosquitto_path()):
        pytest.skip("Home Assistant or Mosquitto is not installed")
    folder = tmp_path_factory.mktemp("home-assistant-os")
    areas = {
        "Office": simulated_area("Office"),
        "Hallway": simulated_area("Hallway"),
        "Living/Dining": simulated_area("Office", prefix="living", seed=1),
    }
    with Mosquitto(folder / "broker") as broker:
        core = HomeAssistant(folder / "core", areas, broker)
        with Supervisor(folder / "supervisor", core, broker) as supervisor:
            install(core, supervisor)
            with core:
                core.wake_sensors()
                yield SimpleNamespace(folder=folder, core=core, supervisor=supervisor)


@pytest.fixture
def core(system):
    """Fails a test during which Core complains of the integration's code or of a blueprint."""
    before = len(system.core.log)
    yield system.core
    assert not _COMPLAINT.search(log := system.core.log[before:]), log


@pytest.fixture(scope="session")
def first_start(system):
    """Start the app and accept what it announces. Gives what was seen on the way."""
    core = system.core
    with App(system.folder / "app", system.supervisor) as app:
        for name in ("office", "hallway", "living_dining"):
            becomes(core, f"binary_sensor.occupancy_{name}", "off")
        eventually(lambda: app.http.get("/spaces/Office").json()["active_version"], 120)
        before = registered(core)
        [flow] = eventually(lambda: flows(core, "hassio"))
        entry = answer(core, flow)["result"]
        becomes(core, "binary_sensor.occupancy_office", "off")
        yield SimpleNamespace(app=app, entry=entry, through_mqtt=before, options=system.supervisor.take_options())


@pytest.fixture
def app(first_start):
    return first_start.app


@pytest.fixture(scope="session")
def server(system):
    """A second service, which is no app. Its space `Shed` has an answer."""
    with Server(system.folder / "server", retrain_days="0") as server:
        history = as_csv(room("Hallway", 2).readings)
        server.http.post("/fit", params={"space": "Shed", "wait": True}, content=history).raise_for_status()
        yield server
