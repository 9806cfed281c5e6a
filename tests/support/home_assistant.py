"""A real Home Assistant on loopback, with simulated history. `.ci/install-home-assistant` installs it."""

import json
import math
import os
import subprocess
import time
from datetime import datetime
from pathlib import Path

import httpx
from websockets.sync.client import connect

from occupancy.readings import DAY, HOUR, SECOND, iso_time, now
from tests.support.certificates import make_certificate
from tests.support.rooms import END, room
from tests.support.waiting import eventually, free_port

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "occupancy-tests/home-assistant"
CORE_PYTHON = _CACHE / "bin/python"
_CONFIGURATION = """\
homeassistant:
  time_zone: Europe/Berlin
  packages: !include_dir_named packages
api:
websocket_api:
config:
recorder:
history:
sensor:
  - platform: websocket_api
"""


def is_installed():
    return (_CACHE / "installed").exists()


def simulated_area(name, prefix=None, days=2, seed=0):
    """{entity id: (attributes, [(seconds, state), ...])} for a simulated room, whose Thursday night is now."""
    end = END + 3 * DAY + 4 * HOUR
    entities, shift = {}, now() - end
    for sensor, series in room(name, days, end, seed).readings.items():
        binary = series.device_class == "motion"
        states = [
            "unavailable" if math.isnan(value) else ("on" if value else "off") if binary else f"{value:g}"
            for value in series.values.tolist()
        ]
        attributes = {"device_class": series.device_class} | ({} if binary else {"unit_of_measurement": series.unit})
        entity_id = f"{'binary_' * binary}sensor.{prefix or name.lower().replace(' ', '_')}_{sensor}"
        entities[entity_id] = attributes, list(zip(((series.times + shift) / SECOND).tolist(), states, strict=True))
    return entities


class HomeAssistant:
    """`areas` is {name: simulated_area(...)}, where the name "" holds the entities that have no area.

    After each start, its entities are unavailable until they are `set`. With `https`, it also listens at `https_url`.
    """

    def __init__(self, folder, areas, broker=None, *, https=False):
        self.folder, self.port = Path(folder), free_port()
        self.broker = broker
        self.url = f"http://127.0.0.1:{self.port}"
        self.entities = {entity_id: entity for area in areas.values() for entity_id, entity in area.items()}
        for part in (".storage", "packages"):
            (self.folder / part).mkdir(parents=True)
        (self.folder / "configuration.yaml").write_text(_CONFIGURATION)
        self._seed(areas)
        self.token, self.user_token = (self.folder / "token").read_text().split()
        if broker:
            self._use_broker(broker)
        if https:
            self.certificate, port = make_certificate(self.folder), free_port()
            self.https_url = f"https://127.0.0.1:{port}"
            (self.folder / "tls_port").write_text(str(port))

    def start(self):
        (self.folder / "ready").unlink(missing_ok=True)
        self._launch()
        eventually(self._is_ready, 240)
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait(120)

    def wake_sensors(self, states=None):
        """Give each entity its last simulated state, or the one in `states`, as devices do after a start."""
        last = {entity_id: history[-1][1] for entity_id, (_, history) in self.entities.items()}
        for entity_id, state in (last | (states or {})).items():
            self.set(entity_id, state)

    def set(self, entity_id, state, **changed):
        """Returns the new state object."""
        time.sleep(0.002)  # two changes in one millisecond are one reading
        attributes = self.entities[entity_id][0] if entity_id in self.entities else {}
        return self.request("POST", f"states/{entity_id}", {"state": str(state), "attributes": attributes | changed})

    def get(self, entity_id):
        """The state object, or None."""
        return self.request("GET", f"states/{entity_id}")

    def state(self, entity_id):
        return (self.get(entity_id) or {}).get("state")

    def recorded(self, entity_id):
        """[(milliseconds, state), ...] as the recorder has them."""
        self.commit()
        period = {"start_time": iso_time(now() - 30 * DAY), "include_start_time_state": False}
        found = self.command("history/history_during_period", entity_ids=[entity_id], **period)
        return [(state.get("lc", state["lu"]) * SECOND, state["s"]) for state in found.get(entity_id, [])]

    def commit(self):
        """Make the recorder store every change so far. A stream of history does, between its first two events."""
        self.command("history/stream", events=2, entity_ids=["sensor.none"], start_time=iso_time(now() - DAY))

    def run(self, action, **data):
        return self.request("POST", f"services/{action.replace('.', '/')}", data)

    def add_package(self, name, text, key):
        """It takes a restart."""
        (self.folder / f"packages/{name}.yaml").write_text(text)
        (self.folder / "secrets.yaml").write_text(f"occupancy_authorization: Bearer {key}\n")

    def restart(self):
        self.stop()
        self.start()

    def request(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        url = f"{self.url}/api/{path}"
        answer = httpx.request(method, url, json=body, headers=headers, timeout=120, verify=False, trust_env=False)
        return None if answer.status_code == 404 and method == "GET" else answer.raise_for_status().json()

    def command(self, kind, events=0, **arguments):
        with connect(f"ws://127.0.0.1:{self.port}/api/websocket", proxy=None, max_size=None) as socket:
            for message in ({"type": "auth", "access_token": self.token}, {"id": 1, "type": kind, **arguments}):
                socket.recv()
                socket.send(json.dumps(message))
            answer = json.loads(socket.recv())
            assert answer["success"], answer
            for _ in range(events):
                socket.recv()
        return answer["result"]

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _seed(self, areas):
        seed = {
            "areas": {name: {id_: attributes for id_, (attributes, _) in area.items()} for name, area in areas.items()},
            "states": sorted(
                (at, entity_id, state, attributes)
                for entity_id, (attributes, states) in self.entities.items()
                for at, state in states
            ),
        }
        (self.folder / "seed.json").write_text(json.dumps(seed))
        self._launch()
        assert self.process.wait(240) == 0, self.log

    def _use_broker(self, broker):
        entry = {
            "entry_id": "broker",
            "domain": "mqtt",
            "title": "Broker",
            "version": 2,
            "minor_version": 1,
            "source": "user",
            "data": {"broker": "127.0.0.1", "port": broker.port, "protocol": "5", **broker.credentials},
            "subentries": [],
        }
        entry |= dict.fromkeys(("created_at", "modified_at"), "2026-01-01T00:00:00+00:00")
        entry |= dict.fromkeys(("pref_disable_new_entities", "pref_disable_polling"), False)
        entry |= {"options": {}, "discovery_keys": {}, "disabled_by": None, "unique_id": None}
        stored = {"version": 1, "minor_version": 5, "key": "core.config_entries", "data": {"entries": [entry]}}
        (self.folder / ".storage/core.config_entries").write_text(json.dumps(stored))

    def _launch(self):
        launcher = Path(__file__).with_name("run_home_assistant.py")
        command = [CORE_PYTHON, "-P", launcher, self.folder, str(self.port)]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

    def _is_ready(self):
        assert self.process.poll() is None, self.log
        return (self.folder / "ready").exists()


def changed_at(state):
    """Seconds."""
    return datetime.fromisoformat(state["last_changed"]).timestamp()
