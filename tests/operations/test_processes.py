"""Several processes on one database, and how they start and stop."""

import json
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from occupancy.readings import iso_time, now
from tests.operations.steps import ended, history, predict, queue, workers
from tests.support.processes import KEY, Process
from tests.support.rooms import END
from tests.support.waiting import eventually


@pytest.mark.both_databases
def test_processes_that_migrate_at_once_all_succeed(tmp_path, database_url, running, start_server):
    migrators = [running(Process(tmp_path, "migrate", database_url=database_url)) for _ in range(3)]
    assert [migrator.process.wait(120) for migrator in migrators] == [0, 0, 0], [m.log for m in migrators]
    assert sum(migrator.has_said("is now at schema") for migrator in migrators) == 1
    queue(start_server("--no-worker").http)


def test_data_from_a_newer_release_is_left_alone(tmp_path, service):
    with closing(sqlite3.connect(service.database.sqlite_path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    refused = Process(tmp_path, "migrate").cli("migrate")
    assert (refused.returncode, "newer release" in refused.stderr) == (1, True)


@pytest.mark.both_databases
def test_api_processes_agree(start_server, start_worker):
    start_worker()
    one, other = (start_server("--no-worker").http for _ in range(2))
    ended(one, queue(one))
    assert predict(one) == predict(other)

    for minute, (writer, motion) in enumerate([(one, "on"), (other, "off"), (other, "on"), (one, "off")], 1):
        at = iso_time(END + 60_000 * minute)
        written = writer.post("/readings?space=office", json=[{"time": at, "motion": motion}])
        assert written.status_code == 200
        answers = [http.get("/predict", params={"space": "office", "at": at}).json() for http in (one, other)]
        assert answers[0] == answers[1]
        assert answers[0]["occupied"] or motion == "off"

    assert ended(one, queue(one, body=b""))["promoted"]
    eventually(lambda: predict(other)["model_version"] == 2)
    assert other.post("/spaces/office/rollback").is_success
    eventually(lambda: predict(one)["model_version"] == 1)

    key = {"Authorization": "Bearer " + one.post("/keys", json={"name": "hub"}).json()["key"]}
    eventually(lambda: other.get("/spaces", headers=key).is_success)
    one.delete("/keys/hub")
    eventually(lambda: not other.get("/spaces", headers=key).is_success)


@pytest.mark.both_databases
def test_fifty_writers_over_two_processes_are_all_served(start_server, running):
    servers = [start_server(), start_server("--no-worker")]
    clients = [running(servers[writer % 2].new_client()) for writer in range(50)]
    eventually(lambda: workers(servers[0].http))
    start = now() - 8000  # each reading from long ago would have the whole day replayed

    def write(writer):
        http, space = clients[writer], f"room{writer % 5}"
        if writer < 5:
            queue(http, space)
        for second in range(8):
            reading = {"time": iso_time(start + 1000 * second), f"probe{writer}": second}
            answer = http.post("/readings", params={"space": space}, json=[reading])
            assert answer.status_code == 200, answer.text

    with ThreadPoolExecutor(50) as threads:
        list(threads.map(write, range(50)))
    http = servers[0].http
    assert sum(http.get(f"/spaces/room{n}/readings.csv").text.count(",probe") for n in range(5)) == 50 * 8
    assert {ended(http, job["id"])["status"] for job in http.get("/jobs").json()["jobs"]} == {"succeeded"}
    assert not any("locked" in server.log for server in servers)


def test_a_stop_finishes_the_request_in_hand_and_ends_streams_and_the_worker(start_server):
    server = start_server()
    body = history()
    head = f"POST /fit HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {KEY}\r\nContent-Length: {len(body)}\r\n"
    with server.http.stream("GET", "/events") as events, socket.create_connection(("127.0.0.1", server.port)) as upload:
        upload.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert b"100 Continue" in upload.recv(1000)
        [trainer] = eventually(server.children)
        server.process.terminate()
        events.read()  # raises if the stream is cut, and not ended
        upload.sendall(body)
        assert b"202 Accepted" in upload.recv(1000)
    assert server.process.wait(60) == 0
    assert not Path(f"/proc/{trainer}").exists()
    assert {json.loads(line)["level"] for line in server.log.splitlines()} == {"info"}
    server.start()
    [job] = server.http.get("/jobs").json()["jobs"]
    assert ended(server.http, job["id"])["status"] == "succeeded"


def test_the_worker_does_not_outlive_a_killed_server(api, start_server):
    server = start_server()
    eventually(lambda: workers(api) == 1)
    server.process.kill()
    eventually(lambda: workers(api) == 0)


def test_the_log_is_json_and_holds_no_reading_or_key(start_server):
    server = start_server(log_level="DEBUG")
    http = server.http
    ended(http, queue(http))
    key = http.post("/keys", json={"name": "hub"}).json()["key"]
    http.get("/predict?space=office&co2=31337.25", headers={"Authorization": f"Bearer {key}"})
    http.post("/readings?space=office", json={"co2": 31337.25})
    http.post("/readings?space=office", content=b'{"co2": 31337.25')
    for _ in range(12):
        http.get("/spaces", headers={"Authorization": "Bearer a-mistyped-key"})
    assert server.stop() == 0
    events = [json.loads(line) for line in server.log.splitlines()]
    assert {"Made a key", "Many requests carry a wrong key"} <= {event["message"] for event in events}
    assert not [secret for secret in (KEY, key, "a-mistyped-key", "31337.25") if secret in server.log]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"database_url": "mysql://occupancy:hush@127.0.0.1/occupancy"}, "OCCUPANCY_DATABASE_URL must look like"),
        ({"training_days": "many"}, "OCCUPANCY_TRAINING_DAYS"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, setting, cause):
    refused = Process(tmp_path, "serve", **setting).cli("serve", "--port", 0)
    assert (refused.returncode, cause in refused.stderr) == (1, True), refused.stderr
    assert not [word for word in ("Traceback", "hush") if word in refused.stderr]


def test_a_damaged_database_is_named_and_kept(tmp_path):
    (tmp_path / "occupancy.db").write_bytes(b"not a database" * 1000)
    refused = Process(tmp_path, "serve").cli("serve", "--port", 0)
    assert (refused.returncode, "occupancy restore" in refused.stderr) == (1, True), refused.stderr
    assert (tmp_path / "occupancy.db").read_bytes() == b"not a database" * 1000
