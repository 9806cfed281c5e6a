"""docker-compose.yml as Compose reads it, and its services as plain processes."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.operations.steps import ended, queue, workers
from tests.support.processes import Process, Server, environment
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]


@pytest.fixture
def read_compose(tmp_path):
    """In a folder of its own, so that no .env of the developer's counts."""
    own = ROOT / ".venv" / "compose" / "bin" / "docker-compose"
    compose = [own] if own.exists() else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("Compose is not installed; .ci/install-compose fetches it")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    env = {name: value for name, value in environment().items() if name != "POSTGRES_PASSWORD"}
    command = [*compose, "config", "--format", "json"]
    return lambda: subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)


def make_env(folder):
    return subprocess.run([ROOT / "docker" / "make-env", folder / ".env"], capture_output=True).returncode


@pytest.fixture
def services(read_compose, tmp_path):
    assert make_env(tmp_path) == 0
    read = read_compose()
    assert read.returncode == 0, read.stderr
    return json.loads(read.stdout)["services"]


def test_there_is_no_default_password(read_compose):
    refused = read_compose()
    assert (refused.returncode != 0, "docker/make-env" in refused.stderr) == (True, True)


def test_the_secrets_are_private_and_made_once(tmp_path):
    assert make_env(tmp_path) == 0
    made = (tmp_path / ".env").read_text()
    assert len({line.partition("=")[2] for line in made.splitlines() if len(line) > 48}) == 2
    assert stat.S_IMODE((tmp_path / ".env").stat().st_mode) == 0o600
    assert (make_env(tmp_path), (tmp_path / ".env").read_text()) == (1, made)


def test_only_the_api_is_published_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())]
    assert published == [("api", "127.0.0.1")]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_the_services_train_together_and_their_health_checks_follow_the_database(
    services, postgres, database_url, tmp_path, running
):
    def here(words, folder):
        """A container's own /tmp and addresses become a folder and loopback."""
        return [word.replace("/tmp/", f"{folder}/").replace("0.0.0.0", "127.0.0.1") for word in words]

    def start(kind, service, name):
        command = here(services[service]["command"], tmp_path / name)
        return running(kind(tmp_path / name, *command[kind is Server :], database_url=database_url))

    def api_is_healthy():
        check = [sys.executable, "-IS", ROOT / "docker" / "healthcheck.py", str(api.port)]
        return subprocess.run(check, capture_output=True).returncode == 0

    def worker_is_healthy():
        [check] = here(services["worker"]["healthcheck"]["test"][1:], tmp_path / "worker1")
        return subprocess.run(check, shell=True, capture_output=True).returncode == 0

    assert start(Process, "migrate", "migrate").process.wait(120) == 0
    for name in ("worker1", "worker2"):
        start(Process, "worker", name)
    api = start(Server, "api", "api")
    eventually(lambda: workers(api.http) == 2 and api_is_healthy() and worker_is_healthy(), 120)
    assert ended(api.http, queue(api.http))["status"] == "succeeded"
    with postgres.stopped():
        eventually(lambda: any("waits for the database" in log.read_text() for log in tmp_path.glob("worker1/*.log")))
        os.utime(tmp_path / "worker1" / "heartbeat", (0, 0))  # in place of waiting for it to age
        assert (api_is_healthy(), worker_is_healthy()) == (False, False)
    eventually(lambda: api_is_healthy() and worker_is_healthy())
