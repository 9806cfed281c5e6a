import gzip
import io
import stat
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select

from occupancy.errors import ConflictError, InvalidInputError
from occupancy.readings import iso_time
from occupancy.settings import Settings
from occupancy.spaces.service import Service
from occupancy.store.backup import back_up, restore
from occupancy.store.links import Hub, Link, save_link
from occupancy.store.migrate import migrate
from occupancy.store.tables import metadata
from tests.operations.steps import ended, predict, queue, versions
from tests.support.api import Api
from tests.support.processes import KEY, OCCUPANCY, Process
from tests.support.rooms import END
from tests.support.waiting import eventually


def backup_of(service):
    file = io.BytesIO()
    back_up(service.database, file, service.settings.data_dir)
    return file.getvalue()


def load(service, backup, replace=True):
    return restore(service.database, io.BytesIO(backup), service.settings.data_dir, replace=replace)


def everything(http):
    paths = ("", "/models", "/models/1", "/labels", "/exclusions", "/readings.csv")
    return [http.get(f"/spaces/office{path}").raise_for_status().text for path in paths], predict(http)


def rows_of(service):
    with service.database.read() as connection:
        return {table.name: connection.execute(select(table)).all() for table in metadata.sorted_tables}


@pytest.mark.both_databases
def test_backup_and_restore_while_the_service_runs(tmp_path, start_server):
    server, file, stop, acknowledged = start_server(retrain_days="0"), tmp_path / "my backup.gz", threading.Event(), []
    http = server.http
    ended(http, queue(http))
    before = everything(http)

    def write():
        while not stop.wait(0.02):
            reading = {"time": iso_time(END + 1000 * len(acknowledged)), "co2": len(acknowledged)}
            acknowledged.append(http.post("/readings?space=hall", json=[reading]).raise_for_status())

    with ThreadPoolExecutor() as threads:
        writer = threads.submit(write)
        try:
            at_least = eventually(lambda: len(acknowledged))
            saved = server.cli("backup", file)
        finally:
            stop.set()
        writer.result()
    assert "Saved 2 spaces" in saved.stdout, saved.stderr
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    ended(http, queue(http, body=b""))
    queue(http, "attic")
    assert "--replace" in server.cli("restore", file).stderr
    assert "Restored 2 spaces" in server.cli("restore", file, "--replace").stdout
    eventually(lambda: predict(http)["model_version"] == 1)
    assert everything(http) == before
    assert http.get("/spaces/attic").status_code == 404
    values = [int(line.split(",")[2]) for line in http.get("/spaces/hall/readings.csv").text.splitlines()[1:]]
    assert values == list(range(max(len(values), at_least)))
    assert http.post("/readings?space=hall", json={"co2": 500, "door": "open"}).is_success
    assert ended(http, queue(http, body=b""))["model_version"] == 2


def test_a_backup_moves_from_sqlite_to_postgresql_and_back(office, postgres, tmp_path):
    office.post("/labels?space=office", json=[{"at": iso_time(END), "occupied": False}]).raise_for_status()
    office.post("/readings?space=office", json=[{"time": iso_time(END + 1000), "co2": 512}]).raise_for_status()
    key = {"Authorization": "Bearer " + office.post("/keys", json={"name": "hub"}).json()["key"]}
    backup = backup_of(office.service)
    for url in (postgres.new_database(), None):
        with closing(Service(Settings(data_dir=tmp_path / "new", database_url=url, api_key=KEY))) as service:
            service.settings.data_dir.mkdir(exist_ok=True)
            load(service, backup, replace=False)
            backup = backup_of(service)
            with Api(service) as moved:
                assert everything(moved) == everything(office)
                label = {"at": iso_time(END - 1000), "occupied": True}
                assert moved.post("/labels?space=office", json=[label], headers=key).is_success


@pytest.mark.both_databases
def test_a_job_that_was_waiting_at_the_backup_runs_after_the_restore(api, start_worker):
    job = queue(api)
    load(api.service, backup_of(api.service))
    start_worker()
    assert (ended(api, job)["status"], versions(api)) == ("succeeded", [1])


def test_what_a_restore_replaces_can_be_had_back(api):
    empty = backup_of(api.service)
    queue(api)
    readings = api.get("/spaces/office/readings.csv").text
    with pytest.raises(ConflictError, match="--replace"):
        load(api.service, empty, replace=False)
    _, set_aside = load(api.service, empty)
    assert api.get("/spaces").json()["spaces"] == []
    load(api.service, set_aside.read_bytes())
    assert api.get("/spaces/office/readings.csv").text == readings


def test_a_restore_brings_back_no_revoked_key(api):
    api.post("/keys", json={"name": "lost phone"})
    backup = backup_of(api.service)
    api.delete("/keys/lost phone")
    load(api.service, backup)
    assert api.get("/keys").json()["keys"] == []


@pytest.mark.parametrize(("data_dir", "restored"), [(".", ["hub"]), ("new machine", ["hub", "old hub"])])
def test_a_restore_after_the_database_is_lost_brings_back_no_revoked_admin(api, tmp_path, data_dir, restored):
    for name, role in (("hub", "hub"), ("old hub", "hub"), ("lost phone", "admin"), ("laptop", "admin")):
        api.post("/keys", json={"name": name, "role": role})
    backup = backup_of(api.service)
    for name in ("old hub", "lost phone"):
        api.delete(f"/keys/{name}")
    (tmp_path / data_dir).mkdir(exist_ok=True)
    settings = Settings(data_dir=tmp_path / data_dir, database_url=f"sqlite:///{tmp_path}/new.db", api_key=KEY)
    with closing(Service(settings)) as service:
        assert "laptop" in load(service, backup)[0].keys_left_out
        with Api(service) as new:
            assert [key["name"] for key in new.get("/keys").json()["keys"]] == restored


@pytest.mark.parametrize("step", ["backup._contents", "whole_file.os.fsync"])
def test_a_backup_that_is_killed_leaves_nothing(office, tmp_path, step):
    (folder := tmp_path / "backups").mkdir()
    program = (
        "import os; from occupancy.cli.main import main; from occupancy.store import backup, whole_file\n"
        f"{step} = lambda *_: os.kill(os.getpid(), 9); main()"
    )
    killed = subprocess.run(
        [sys.executable, "-c", program, "backup", folder / "home.gz"], env=Process(tmp_path, "").env
    )
    assert (killed.returncode, list(folder.iterdir())) == (-9, [])


@pytest.mark.parametrize(("url_now", "kept"), [("http://127.0.0.1:1", "a-token"), ("http://127.0.0.1:2", None)])
def test_a_backup_has_no_hub_token_and_a_restore_keeps_the_one_for_the_same_address(service, url_now, kept):
    def link(url):
        with service.database.write() as connection:
            save_link(connection, Link(Hub.HOME_ASSISTANT, url, "a-token", {}))

    link("http://127.0.0.1:1")
    backup = backup_of(service)
    assert b"a-token" not in gzip.decompress(backup)
    link(url_now)
    load(service, backup)
    assert [(row.url, row.secret) for row in rows_of(service)["links"]] == [("http://127.0.0.1:1", kept)]


def test_a_damaged_backup_changes_nothing(office):
    whole, before = backup_of(office.service), rows_of(office.service)
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for damaged in (b"", whole[:middle], whole[:-1], flipped, b"time,co2\n", gzip.compress(b"time,co2\n" * 999)):
        with pytest.raises(InvalidInputError, match="Nothing was changed"):
            load(office.service, damaged)
    assert rows_of(office.service) == before
    assert not list(office.service.settings.data_dir.glob("*occupancy-*"))


def test_a_backup_goes_through_a_pipe(office, tmp_path):
    here, there = Process(tmp_path, "backup"), Process(tmp_path / "elsewhere", "restore")
    backup = subprocess.run([*OCCUPANCY, "backup", "-"], env=here.env, capture_output=True, check=True).stdout
    loaded = subprocess.run([*OCCUPANCY, "restore", "-"], env=there.env, input=backup, capture_output=True)
    assert b"Restored 1 space" in loaded.stdout, loaded.stderr


def test_a_backup_overwrites_nothing_and_is_not_made_of_nothing(tmp_path, service):
    cli, file = Process(tmp_path, "backup").cli, tmp_path / "backup.gz"
    assert "no database" in cli("backup", file, "--data-dir", tmp_path / "mistyped").stderr
    assert not file.exists()
    file.write_text("older")
    assert "--force" in cli("backup", file).stderr
    assert "database itself" in cli("backup", service.database.sqlite_path, "--force").stderr
    assert file.read_text() == "older"


def test_a_slow_target_is_not_taken_for_a_frozen_process(postgres, tmp_path):
    class SlowFile(io.BytesIO):
        def write(self, data):
            if not self.tell():
                time.sleep(7)  # PostgreSQL ends a transaction that is silent for twice the worker's timeout
            return super().write(data)

    settings = Settings(data_dir=tmp_path, database_url=postgres.new_database(), worker_timeout_seconds=3)
    with closing(Service(settings)) as service:
        migrate(service.database)
        back_up(service.database, file := SlowFile(), tmp_path)
        assert load(service, file.getvalue())[0].spaces == 0
