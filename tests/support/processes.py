"""The service as real processes."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.waiting import eventually, free_port

KEY = "a-key-for-the-tests-only"
OCCUPANCY = [sys.executable, "-m", "occupancy.cli"]


def environment(**settings):
    """Only these settings, whatever the developer's own shell has."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OCCUPANCY_")}
    return inherited | {f"OCCUPANCY_{name.upper()}": str(value) for name, value in settings.items() if value}


class Process:
    """`occupancy ARGUMENTS`, in a process group of its own. It can be started again after it ends."""

    def __init__(self, data_dir, *arguments, **settings):
        self.data_dir = Path(data_dir)
        self.data_dir.mkdir(parents=True, exist_ok=True)
        self.command = [*OCCUPANCY, *arguments]
        self.env = environment(**{"data_dir": data_dir, "api_key": KEY} | settings)
        self._log = self.data_dir / f"{arguments[0]}-{id(self)}.log"

    def start(self):
        self._log.touch()
        self._logged_before = len(self.log)
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log, start_new_session=True)
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        """With its children."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def children(self):
        pids = []
        for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):  # it has ended meanwhile
                pids += map(int, (thread / "children").read_text().split())
        return pids

    def has_said(self, words):
        """Since it was last started."""
        return words in self.log[self._logged_before :]

    def cli(self, *arguments):
        return subprocess.run([*OCCUPANCY, *map(str, arguments)], env=self.env, capture_output=True, text=True)

    @property
    def log(self):
        return self._log.read_text()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class Worker(Process):
    def __init__(self, data_dir, *arguments, **settings):
        super().__init__(data_dir, "worker", *arguments, **settings)

    def wait_until_ready(self):
        eventually(lambda: self.has_said("worker is ready") or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.log
        return self


class Server(Process):
    def __init__(self, data_dir, *arguments, command="serve", **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__(data_dir, command, "--port", str(self.port), *arguments, url=self.url, **settings)
        self.http = self.new_client()

    def new_client(self):
        """Give each of many threads its own: a shared one may close a connection that another has just taken."""
        headers = {"Authorization": f"Bearer {KEY}"}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120, verify=False, trust_env=False)

    def start(self):
        super().start()
        try:
            eventually(self.answers, 120)
        except BaseException:
            self.kill()
            raise
        return self

    def wait_for_worker(self):
        eventually(lambda: self.has_said("worker is ready"), 120)

    def answers(self):
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError):
            return self.http.get("/health").is_success
        return False

    def __exit__(self, *_):
        self.http.close()
        self.kill()
