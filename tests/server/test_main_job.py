"""The README's steps, through real processes."""

import csv
import io
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.processes import Server
from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]
MONS = ROOT.parent / "shared" / "rooms" / "mons_office.csv"


@pytest.mark.skipif(not MONS.exists(), reason="../shared/rooms is absent")
def test_a_real_office_is_learnt_and_survives_a_restart(tmp_path):
    rows = list(csv.reader(MONS.read_text().splitlines()))
    body = io.StringIO()
    csv.writer(body).writerows(row[:-1] for row in rows)
    assert rows[0][-1] == "label"
    queries = [
        "co2=1050&illuminance=460&temperature=22.5&humidity=27",
        "co2=440&illuminance=0&temperature=20&humidity=27",
        "co2=440&illuminance=0",
        "co2=unknown&illuminance=unknown&temperature=unknown&humidity=unknown",
    ]

    def ask(at=""):
        return [server.http.get(f"/predict?space=office&{query}{at}").json() for query in queries]

    with Server(tmp_path) as server:
        job = server.http.post("/fit?space=office&wait=true", content=body.getvalue())
        assert (job.status_code, job.json()["status"]) == (200, "succeeded")
        for at in ("", "&at=2027-01-03T03:00:00Z", "&at=2027-01-05T11:00:00Z"):
            assert [answer["occupied"] for answer in ask(at)] == [True, False, False, None]
        before = ask(at)
        assert server.stop() == 0
        server.start()
        assert ask(at) == before


def test_the_cli_finds_the_key_that_the_first_start_made(tmp_path):
    history = tmp_path / "history.csv"
    history.write_bytes(as_csv(room().readings))
    with Server(tmp_path / "data", api_key=None) as server:
        key_file = tmp_path / "data" / "api_key"
        assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
        assert "Version 1 of [b]study" in server.cli("fit", history, "--space", "[b]study").stdout
        assert ": occupied" in server.cli("predict", "-s", "[b]study", "motion=on", "co2=953", "--explain").stdout
        assert json.loads(server.cli("record", "-s", "[b]study", "motion=on", "--json").stdout)["occupied"] is True
        assert "Stored label" in server.cli("label", "occupied", "-s", "[b]study").stdout
        assert server.cli("questions", "-s", "[b]study", "--limit", 3).stdout.count("Z") == 3
        assert server.cli("predict", "-s", "[b]study", "--file", history).stdout.count("occupied") > 100
        assert server.cli("download", "labels", "-s", "[b]study").stdout.count("\n") == 2
        refused = server.cli("predict", "--space", "attic")
        assert (refused.returncode, "no space named 'attic'" in refused.stderr) == (1, True)
        assert str(key_file) in server.log
        assert key_file.read_text().strip() not in server.log
        assert "co2=953" not in server.log
    assert "occupancy serve" in server.cli("predict").stderr


def test_a_killed_training_process_is_replaced(tmp_path):
    with Server(tmp_path) as server:
        server.http.post("/fit", content=as_csv(room().readings))
        [trainer] = eventually(server.children)
        os.kill(trainer, signal.SIGKILL)
        job = server.http.post("/fit?wait=true", content=as_csv(room().readings)).json()
        assert job["status"] == "succeeded"


def test_a_taken_port_is_named(tmp_path):
    with Server(tmp_path, "--no-worker") as server:
        second = server.cli("serve", "--port", server.port)
        assert second.returncode == 1
        assert "--port" in second.stderr


def test_the_demo_is_fitted_and_says_that_it_is_simulated(tmp_path):
    with Server(tmp_path, command="demo") as server:
        spaces = server.http.get("/spaces").json()["spaces"]
        assert len(spaces) == 7
        assert all("simulated" in space["name"] and space["active_version"] for space in spaces)
        assert server.stop() == 0
    assert not list(tmp_path.glob("*.db"))


def test_the_wheel_runs_the_main_job_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    shutil.rmtree(source)
    server = Server(tmp_path / "data")
    server.env |= {"PYTHONPATH": str(tmp_path / "installed"), "PYTHONSAFEPATH": "1"}
    found = subprocess.check_output(
        [sys.executable, "-c", "import occupancy; print(occupancy.__file__)"], env=server.env, text=True
    )
    assert found.startswith(str(tmp_path))
    with server:
        assert server.http.post("/fit?wait=true", content=as_csv(room().readings)).json()["status"] == "succeeded"
        assert server.http.get("/predict?motion=on").json()["occupied"] is True
