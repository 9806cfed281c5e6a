"""The database goes away, or its disk fills."""

import os
import shutil
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from sqlalchemy import insert

from occupancy.settings import Settings
from occupancy.spaces.service import Service
from occupancy.store.migrate import migrate
from occupancy.store.reserve import Reserve
from occupancy.store.tables import chunks, sensors
from tests.operations.rigged import HELD, RiggedWorker
from tests.operations.steps import ended, predict, queue, versions, workers
from tests.support.api import Api
from tests.support.postgres import Postgres
from tests.support.processes import KEY, Process, Server
from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
@pytest.mark.parametrize("mode", ["immediate", "fast"])
def test_postgresql_restarts_in_mid_job(postgres, start_server, start_worker, mode):
    worker, server = start_worker(), start_server("--no-worker")
    http = server.http
    ended(http, queue(http))
    before, job = predict(http), queue(http, "hall", seed=HELD)
    worker.wait_until_holding()
    assert http.post("/readings?space=porch", json={"co2": 612.5}).status_code == 200
    with postgres.stopped(mode):
        worker.release()
        eventually(lambda: worker.has_said("The job waits for the database"))
        unready, refused = http.get("/ready"), http.post("/readings?space=porch", json={"co2": 713.5})
        assert (unready.status_code, refused.status_code, http.get("/health").status_code) == (503, 503, 200)
        assert "127.0.0.1" not in unready.text
        assert "occupancy_ready 0.0" in http.get("/metrics").text
        assert predict(http) == before
    assert ended(http, job)["status"] == "succeeded"
    eventually(lambda: workers(http) == 1)
    stored = http.get("/spaces/porch/readings.csv").text
    assert ("612.5" in stored, "713.5" in stored, versions(http, "hall")) == (True, False, [1])
    assert ended(http, queue(http, "hall", b""))["model_version"] == 2


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_ready_does_not_hang_with_the_database(postgres, start_server, start_worker):
    start_worker()
    http = start_server("--no-worker").http
    ended(http, queue(http))
    before = predict(http)
    with postgres.frozen():
        assert http.get("/ready").status_code == 503
        assert predict(http) == before
    eventually(lambda: workers(http) == 1)


@pytest.fixture
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("mounting a small disk needs root on Linux")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(params=["sqlite", "postgresql"])
def url_on_small_disk(request, small_disk):
    if request.param == "sqlite":
        yield f"sqlite:///{small_disk}/occupancy.db"
    else:
        request.getfixturevalue("postgres")
        cluster = Postgres(within=small_disk)
        yield cluster.new_database()
        cluster.remove()


def fill(disk):
    with suppress(OSError), closing((disk / "filler").open("ab", buffering=0)) as filler:
        while True:
            filler.write(bytes(2**20))
    assert os.statvfs(disk).f_bavail == 0


@contextmanager
def filled(disk):
    fill(disk)
    yield
    (disk / "filler").unlink()


def test_the_disk_fills_in_mid_job(tmp_path, small_disk, url_on_small_disk, running):
    worker = running(RiggedWorker(tmp_path, database_url=url_on_small_disk))
    server = running(Server(tmp_path, "--no-worker", database_url=url_on_small_disk))
    http = server.http
    ended(http, queue(http))
    before, job = predict(http), queue(http, "hall", seed=HELD)
    worker.wait_until_holding()
    body, taken = as_csv(room(days=28).readings), []
    with filled(small_disk):
        # Room that the database had already claimed takes a few more.
        while (answer := http.post(f"/readings?space=room{len(taken)}", content=body)).is_success:
            taken.append(f"room{len(taken)}")
            assert len(taken) < 200
        assert (answer.status_code, "disk is full" in answer.text) == (503, True), answer.text
        worker.release()
        unready = http.get("/ready")
        assert (unready.status_code, "disk is full" in unready.text) == (503, True), unready.text
        assert predict(http) == before
        eventually(lambda: worker.has_said("The job waits for the database") or versions(http, "hall"))
    eventually(lambda: workers(http) == 1)
    assert (ended(http, job)["status"], versions(http, "hall")) == ("succeeded", [1])
    assert {space["name"] for space in http.get("/spaces").json()["spaces"]} == {"office", "hall", *taken}
    assert ended(http, queue(http, "attic", body))["status"] == "succeeded"
    whole = http.get("/spaces/attic/readings.csv").text
    assert all(http.get(f"/spaces/{name}/readings.csv").text == whole for name in taken)


def test_on_a_full_disk_one_can_still_sign_in_revoke_and_delete(small_disk):
    settings = Settings(data_dir=small_disk, database_url=None, api_key=KEY)
    with closing(Service(settings)) as service:
        migrate(service.database)
        with service.changing("large", create=True) as (connection, space):  # 24 MiB, more than the least reserve
            sensor = connection.scalar(insert(sensors).values(space_id=space.id, name="co2").returning(sensors.c.id))
            rows = [{"sensor_id": sensor, "first_at": at, "data": b"x" * 6000} for at in range(4000)]
            connection.execute(insert(chunks), rows)
        service.database.sqlite_files.rebuild()
        with Api(service) as api:
            api.post("/keys", json={"name": "lost phone"})
            service.database.sqlite_files.rebuild()
            service.database.sqlite_files.tidy()
            steps = [("POST", "/session", {"key": KEY}), ("DELETE", "/keys/lost phone", None)]
            for method, path, body in (*steps, ("DELETE", "/spaces/large", None)):
                fill(small_disk)
                assert api.post("/readings?space=hall", json={"co2": 500}).status_code == 503
                answer = api.request(method, path, json=body)
                assert answer.is_success, answer.text
            assert api.get("/ready").status_code == 200
            assert api.post("/readings?space=hall", json={"co2": 500}).status_code == 200


def test_an_upload_whose_scratch_file_fills_the_disk_is_told_so(small_disk):
    with Server(small_disk, "--no-worker") as server:
        body = as_csv(room(days=28).readings)
        assert server.http.post("/fit", content=body).status_code == 202
        fill(small_disk)
        answer = server.http.post("/fit", content=body + body.partition(b"\n")[2] * 8)
        assert (answer.status_code, "disk" in answer.text) == (503, True), answer.text


def test_the_server_keeps_a_reserve_that_leaves_room_for_others(small_disk):
    def used():
        return shutil.disk_usage(small_disk).used / 2**20

    with Server(small_disk, "--no-worker"):
        eventually(lambda: used() >= 16)
    assert used() < 2
    with closing(Reserve(small_disk)) as reserve:
        for _ in range(3):
            reserve.adjust(2**30)
        assert 78 < used() < 82


@pytest.mark.parametrize("command", [("serve", "--no-worker", "--port", 0), ("worker",)])
def test_a_start_without_the_database_names_the_cause_and_no_password(postgres, tmp_path, command):
    url = postgres.new_database().replace("occupancy@", "occupancy:hush@")
    with postgres.stopped("fast"):
        refused = Process(tmp_path, command[0], database_url=url).cli(*command)
    assert (refused.returncode, "The database failed" in refused.stderr, "hush" in refused.stderr) == (1, True, False)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_read_only_database_is_not_ready(office):
    database = office.service.database
    with database.write() as connection:
        connection.exec_driver_sql(f"ALTER DATABASE {database.url.database} SET default_transaction_read_only = on")
    database.engine.dispose()
    unready = office.get("/ready")
    assert (unready.status_code, "read-only" in unready.text) == (503, True)
    assert office.post("/readings?space=office", json={"co2": 500}).status_code == 503
    assert predict(office)["occupied"] is True
