"""Home Assistant OS, as near as loopback allows: a real Core and broker, the app, and a stand-in Supervisor."""

import json
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.home_assistant import CORE_PYTHON
from tests.support.processes import Server
from tests.support.waiting import eventually, free_port

ROOT = Path(__file__).parents[2]
DOMAIN = "occupancy_service"
SUPERVISOR_ADDRESS = "127.0.0.2"
FLOWS, ENTRIES = "config/config_entries/flow", "config/config_entries/entry"


class Supervisor:
    def __init__(self, folder, core, broker):
        self.folder, port = folder, free_port()
        self.url = f"http://127.0.0.1:{port}"
        folder.mkdir()
        self._setup = {"port": port, "address": SUPERVISOR_ADDRESS, "core_url": core.url, "core_token": core.token}
        self.change(app_token="none yet", broker={"host": "127.0.0.1", "port": broker.port, **broker.credentials})

    def change(self, **setup):
        self._setup |= setup
        (self.folder / "setup.new").write_text(json.dumps(self._setup))
        (self.folder / "setup.new").replace(self.folder / "setup.json")

    def take_options(self):
        """What the app has set since the last call."""
        path = self.folder / "options.json"
        options = json.loads(path.read_text()) if path.exists() else None
        path.unlink(missing_ok=True)
        return options

    def __enter__(self):
        script = Path(__file__).with_name("run_supervisor.py")
        self.process = subprocess.Popen([CORE_PYTHON, "-P", script, self.folder])
        eventually(lambda: (self.folder / "ready").exists() or self.process.poll() is not None)
        assert self.process.poll() is None
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


class App(Server):
    """Like the real one, it gets a new token at each start. It never retrains, which could change any answer."""

    def __init__(self, data_dir, supervisor):
        options = {"command": "home-assistant-app", "ingress_peer": SUPERVISOR_ADDRESS, "retrain_days": "0"}
        super().__init__(data_dir, "--supervisor", supervisor.url, **options)
        self.supervisor, self.tokens = supervisor, []

    def start(self):
        self.tokens.append(secrets.token_hex(56))
        self.env["SUPERVISOR_TOKEN"] = self.tokens[-1]
        self.supervisor.change(app_token=self.tokens[-1], app_url=self.url)
        return super().start()


def install(core, supervisor):
    """Copy what the Marketplace and the import of a blueprint would, and add the lamps and automations."""
    components = core.folder / "custom_components"
    shutil.copytree(ROOT / "custom_components" / DOMAIN, components / DOMAIN)
    shutil.copytree(Path(__file__).with_name("rigging"), components / "rigging")
    shutil.copytree(ROOT / "blueprints", core.folder / "blueprints")
    shutil.copy(Path(__file__).with_name("home.yaml"), core.folder / "packages")
    with (core.folder / "configuration.yaml").open("a") as configuration:
        configuration.write(
            f"diagnostics:\nrepairs:\nrigging:\n  supervisor: {supervisor.url.removeprefix('http://')}\n"
        )


def flows(core, source):
    """Those that wait for the user."""
    waiting = core.command("config_entries/flow/progress")
    return [flow for flow in waiting if flow["handler"] == DOMAIN and flow["context"]["source"] == source]


def start_flow(core, **options):
    return core.request("POST", FLOWS, {"handler": DOMAIN, **options})


def answer(core, flow, **fields):
    return core.request("POST", f"{FLOWS}/{flow['flow_id']}", fields)


def entries(core):
    return {entry["entry_id"]: entry for entry in core.command("config_entries/get", domain=DOMAIN)}


def devices(core):
    """The integration's, by name."""
    known = core.command("config/device_registry/list")
    return {device["name"]: device for device in known if any(one[0] == DOMAIN for one in device["identifiers"])}


def registered(core):
    return {entity["entity_id"]: entity for entity in core.command("config/entity_registry/list")}


def ask(core, action, **data):
    """Run an action that gives a response."""
    return core.request("POST", f"services/{action.replace('.', '/')}?return_response", data)["service_response"]


def becomes(core, entity_id, state):
    try:
        eventually(lambda: core.state(entity_id) == state, 120)
    except AssertionError:
        raise AssertionError(f"Expected {state}: {core.get(entity_id)}\n{core.log[-3000:]}") from None


def new_key(server, role="hub"):
    """Its name and the key."""
    made = server.http.post("/keys", json={"name": secrets.token_hex(4), "role": role}).raise_for_status().json()
    return made["name"], made["key"]


@contextmanager
def connected(core, server):
    """An entry made by hand. Gives its id and its key's name."""
    name, key = new_key(server)
    entry_id = answer(core, start_flow(core), url=server.url, api_key=key)["result"]["entry_id"]
    try:
        yield entry_id, name
    finally:
        core.request("DELETE", f"{ENTRIES}/{entry_id}")
