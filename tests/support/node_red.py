"""A real Node-RED on loopback. `.ci/install-node-red` installs it."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.waiting import eventually, free_port

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "occupancy-tests/node-red"


def is_installed():
    return (_CACHE / "installed").exists() and shutil.which("node")


class NodeRed:
    def __init__(self, folder, flows):
        self.folder, port = Path(folder), free_port()
        self.folder.mkdir()
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        offline = {"telemetry": {"enabled": False}, "externalModules": {"palette": {"allowInstall": False}}}
        settings = {"uiHost": "127.0.0.1", "uiPort": port, "flowFile": "flows.json", "disableEditor": True} | offline
        (self.folder / "settings.js").write_text(f"module.exports = {json.dumps(settings)};")
        (self.folder / "flows.json").write_text(json.dumps(flows))

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def __enter__(self):
        command = ["node", _CACHE / "node_modules/node-red/red.js", "--userDir", self.folder]
        direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=direct)
        try:
            eventually(self._runs, 120)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.kill()
        self.process.wait()

    def _runs(self):
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError):
            return "Started flows" in self.log and self.http.get("/flows").is_success
        return False
