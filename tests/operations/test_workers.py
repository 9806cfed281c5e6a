"""Jobs reach their end, whatever becomes of the workers."""

import os
import select
import signal
from pathlib import Path

import pytest

from occupancy.readings import now
from occupancy.store.jobs import claim_job, hand_back_job, next_in_line
from occupancy.worker.loop import MAX_ATTEMPTS
from tests.operations.rigged import FATAL, FAULTY, HELD
from tests.operations.steps import ended, queue, status, versions, workers
from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually

on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


@pytest.mark.both_databases
def test_a_peer_takes_over_from_a_dead_worker(api, start_worker):
    job, first = queue(api, seed=HELD), start_worker()
    first.wait_until_holding()
    second = start_worker()
    eventually(lambda: second.has_said("is ready") or second.has_said("stands by"))
    assert not second.holds_a_job
    first.kill()
    second.wait_until_holding()
    second.release()
    assert ended(api, job)["status"] == "succeeded"
    assert (versions(api), workers(api)) == ([1], 1)


@on_postgresql
def test_a_frozen_worker_loses_its_job_and_publishes_nothing_when_it_thaws(api, start_worker):
    job, frozen = queue(api, seed=HELD), start_worker(worker_timeout_seconds=5)
    frozen.wait_until_holding()
    os.killpg(frozen.process.pid, signal.SIGSTOP)
    peer = start_worker()
    peer.release()
    assert ended(api, job)["status"] == "succeeded"
    assert peer.stop() == 0
    os.killpg(frozen.process.pid, signal.SIGCONT)
    assert ended(api, queue(api, "hall"))["status"] == "succeeded"
    assert versions(api) == [1]
    eventually(lambda: workers(api) == 1)


def test_a_frozen_training_process_is_replaced(api, start_worker):
    job, worker = queue(api, seed=HELD), start_worker(worker_timeout_seconds=5)
    worker.wait_until_holding()
    [frozen] = worker.children()
    os.kill(frozen, signal.SIGSTOP)
    worker.release()
    assert ended(api, job)["status"] == "succeeded"
    assert "frozen" in worker.log
    assert frozen not in worker.children()


def test_a_worker_with_nothing_to_do_has_no_training_process(api, start_worker):
    worker = start_worker(rigged_idle_seconds=0.1).wait_until_ready()
    assert worker.children() == []
    for space in ("office", "hall"):
        assert ended(api, queue(api, space))["status"] == "succeeded"
        eventually(lambda: not worker.children())
    assert "scipy" not in Path(f"/proc/{worker.process.pid}/maps").read_text().replace("libscipy_openblas", "")


def test_the_training_process_does_not_outlive_its_worker(api, start_worker):
    queue(api, seed=HELD)
    worker = start_worker()
    worker.wait_until_holding()
    ending = os.pidfd_open(*worker.children())
    worker.process.kill()
    assert select.select([ending], [], [], 60)[0]
    os.close(ending)


@on_postgresql
def test_workers_share_the_spaces_but_each_space_trains_one_job_at_a_time(api, start_worker):
    pair = [start_worker(), start_worker()]
    first = queue(api, seed=HELD)
    eventually(lambda: any(worker.holds_a_job for worker in pair) and workers(api) == 2, 120)
    second = queue(api, body=b"")
    assert ended(api, queue(api, "hall"))["status"] == "succeeded"
    assert (status(api, first), status(api, second)) == ("running", "queued")
    pair[0].release()
    assert [ended(api, job)["model_version"] for job in (first, second)] == [1, 2]


@pytest.mark.both_databases
def test_a_job_that_kills_its_worker_each_time_fails_and_blocks_nothing(api, start_worker):
    job, worker = queue(api, seed=FATAL), start_worker()
    assert f"each of {MAX_ATTEMPTS} attempts" in ended(api, job)["error"]
    assert worker.log.count("ended in the middle of a job") == MAX_ATTEMPTS
    assert ended(api, queue(api, body=b"", seed=0))["status"] == "succeeded"


def test_a_job_that_hangs_fails_and_ends_its_training_process(api, start_worker):
    job, worker = queue(api, seed=HELD), start_worker(job_timeout_seconds=1, rigged_idle_seconds="0")
    assert "OCCUPANCY_JOB_TIMEOUT_SECONDS" in ended(api, job)["error"]
    eventually(lambda: not worker.children())
    assert workers(api) == 1


def test_a_fault_fails_one_job_and_logs_no_reading(api, start_worker):
    worker = start_worker()
    assert "ValueError" in ended(api, queue(api, seed=FAULTY))["error"]
    assert ended(api, queue(api, "hall"))["status"] == "succeeded"
    assert ("ValueError" in worker.log, "31337.25" in worker.log) == (True, False)


@pytest.mark.both_databases
def test_a_worker_that_is_stopped_hands_its_job_back(api, start_worker):
    job, worker = queue(api, seed=HELD), start_worker()
    worker.wait_until_holding()
    assert worker.stop() == 0
    assert status(api, job) == "queued"
    eventually(lambda: workers(api) == 0)
    worker.start().release()
    assert ended(api, job)["status"] == "succeeded"


@pytest.mark.both_databases
def test_only_one_of_two_workers_that_saw_a_job_can_claim_it(api):
    queue(api)
    with api.service.database.write() as connection:
        [job] = next_in_line(connection)
        assert [claim_job(connection, job, worker) for worker in (1, 2)] == [True, False]
        assert [hand_back_job(connection, job.id, worker) for worker in (2, 1)] == [False, True]
        assert next_in_line(connection) == [job]


def test_the_worker_retrains_by_itself(api, start_worker):
    assert api.post("/readings?space=hall", content=as_csv(room(end=now()).readings)).status_code == 200
    start_worker(retrain_days=7)
    assert eventually(lambda: versions(api, "hall"), 120) == [1]


def test_training_has_low_priority_and_one_thread(api, start_worker, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    queue(api, seed=HELD)
    assert start_worker().wait_until_holding() == [min(os.nice(0) + 10, 19), 1]


@pytest.mark.both_databases
def test_the_backlog_is_bounded(api):
    api.service.settings = api.service.settings.model_copy(update={"max_queued_jobs": 2})
    first, _ = queue(api), queue(api, "hall")
    refused = api.post("/fit?space=attic", json=[{"time": "2026-01-01T00:00:00Z", "co2": 500}])
    assert (refused.status_code, "retry-after" in refused.headers) == (429, True)
    assert api.get("/spaces/attic").status_code == 404
    assert queue(api) == first
