"""What the watchers of a home are told."""

import asyncio
import math
import time
from concurrent.futures import ThreadPoolExecutor
from threading import get_ident

from occupancy.model import Tracker
from occupancy.readings import Series, now
from occupancy.spaces.inference import live
from occupancy.spaces.inference.changes import Changes
from occupancy.spaces.ingest.recording import record_readings
from tests.homes.flat import run


def report(service, room, state):
    reading = {f"binary_sensor.{room}_motion": Series.of([now()], [state])}
    return asyncio.to_thread(record_readings, service, room, reading)


async def told_until(watcher, is_enough):
    told = {}
    async with asyncio.timeout(60):
        while not is_enough(told):
            told |= await watcher.take()
    return told


def test_a_reading_in_a_room_is_news_of_the_home_too_and_says_why(flat, service):
    async def watch():
        with Changes(service).watch() as watcher:
            first = await told_until(watcher, lambda told: len(told) > len(run().rooms))
            assert not first["flat"]["occupied"]
            await report(service, "kitchen", 1)
            return await told_until(
                watcher, lambda told: all(told.get(n, {}).get("occupied") for n in ("kitchen", "flat"))
            )

    told = asyncio.run(watch())
    assert (told["kitchen"]["parent"], told["kitchen"]["since"]) == ("flat", told["kitchen"]["at"])
    assert "otion" in told["kitchen"]["summary"]
    assert not {"rooms", "explanation"} & told["flat"].keys()


def test_a_room_clears_on_time_where_sweeps_are_rare(flat, service, monkeypatch):
    monkeypatch.setattr("occupancy.spaces.inference.changes._SWEEP_SECONDS", 0.01)
    monkeypatch.setattr("occupancy.spaces.inference.changes._SWEEP_CPU_SHARE", 1e-9)
    monkeypatch.setattr("occupancy.spaces.inference.changes._LONGEST_SWEEP_SECONDS", 300)
    flat.patch("/spaces/kitchen", json={"max_hold_seconds": 2}).raise_for_status()

    async def watch():
        changes = Changes(service)
        with changes.watch() as watcher:
            async with asyncio.timeout(60):
                while not time.monotonic() + 200 < changes._sweep_due < math.inf:
                    await asyncio.sleep(0.05)
            await report(service, "kitchen", 1)
            await told_until(watcher, lambda told: told.get("kitchen", {}).get("occupied"))
            await report(service, "kitchen", 0)
            return await told_until(watcher, lambda told: told.get("kitchen", {}).get("occupied") is False)

    assert "longest hold" in asyncio.run(watch())["kitchen"]["summary"]


def test_a_home_is_withheld_from_hubs_while_one_of_its_rooms_is_behind(flat, service):
    async def watch():
        await report(service, "kitchen", 1)
        changes = Changes(service)
        with changes.watch(for_entities=True) as watcher:
            await told_until(watcher, lambda told: told.get("flat", {}).get("occupied"))
            changes.set_behind(frozenset({"bedroom"}))
            return await told_until(watcher, lambda told: "flat" in told)

    assert asyncio.run(watch())["flat"]["occupied"] is None


def test_requests_that_arrive_together_load_a_home_once(flat, service, monkeypatch):
    spaces, loads = live.LiveSpaces(service.database, 100), []
    honest = live.LiveHome
    monkeypatch.setattr(live, "LiveHome", lambda *given: (loads.append(get_ident()), honest(*given))[1])
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda name: (get_ident(), spaces.home(name)), ["kitchen", "flat"] * 4))
    assert len({home for _, home in found}) == 1
    assert len([thread for thread in loads if thread in dict(found)]) == 1


def test_a_home_and_all_its_rooms_are_answered_in_one_pass(flat, monkeypatch):
    flat.predict("flat")
    passes, honest = [], Tracker.predict_all
    monkeypatch.setattr(
        Tracker, "predict_all", lambda self, keys, *rest: (passes.append(keys), honest(self, keys, *rest))[1]
    )
    flat.predict("flat")
    assert ["", *sorted(run().rooms)] in passes
