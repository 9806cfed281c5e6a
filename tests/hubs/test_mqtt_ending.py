"""What becomes of a topic's sensors when it is no longer heard, on a real Mosquitto."""

import json
import threading

import pytest

from occupancy.errors import UnavailableError
from occupancy.hubs import connection
from occupancy.hubs.mqtt import backlog, ending
from occupancy.readings import MINUTE, now
from tests.hubs.linking import has, put, subscribe
from tests.support.waiting import eventually

RADAR, ANY_DEVICE = ({"topic": f"zigbee2mqtt/{device}", "space": "Bed"} for device in ("radar", "+"))
MAT = {"topic": "mat", "space": "Bed"}


@pytest.mark.parametrize("removed", ["topic", "every topic", "broker"])
def test_the_last_value_of_a_removed_topic_stops_counting(api, broker, removed):
    subscribe(api, broker, {"topic": "bed/+", "space": "Bedroom"}, {"topic": "air", "space": "Bedroom"})
    api.post("/readings?space=Bedroom", json={"by_rest": 1}).raise_for_status()
    broker.publish("bed/mat", "ON")
    broker.publish("air", "600")
    has(api, "Bedroom", {"bed_mat": [1], "air": [600], "by_rest": [1]})
    if removed == "broker":
        api.delete("/hubs/mqtt").raise_for_status()
    else:
        put(api, "mqtt/topics", topics=[{"topic": "air", "space": "Bedroom"}] if removed == "topic" else [])
    has(api, "Bedroom", {"bed_mat": [1, None], "air": [600] if removed == "topic" else [600, None], "by_rest": [1]})


def test_a_topic_s_sensors_are_known_after_a_new_start(api, broker):
    subscribe(api, broker, {"topic": "bed/+", "space": "Bedroom"})
    broker.publish("bed/mat", "ON")
    has(api, "Bedroom", {"bed_mat": [1]})
    put(api, "mqtt", url=broker.url, base_topic="moved", **broker.credentials)
    eventually(lambda: "as moved-in" in broker.log)
    put(api, "mqtt/topics", topics=[])
    has(api, "Bedroom", {"bed_mat": [1, None]})


def test_a_broker_that_stays_away_leaves_its_sensors_unavailable_until_they_report(api, broker, monkeypatch):
    monkeypatch.setattr(connection, "_PATIENCE_SECONDS", 1)
    settle = subscribe(api, broker, {"topic": "zigbee2mqtt/Hall sensor", "space": "Hall"})
    broker.publish("zigbee2mqtt/Hall sensor", '{"presence": true}')
    has(api, "Hall", {"hall_sensor_presence": [1]})
    broker.stop()
    has(api, "Hall", {"hall_sensor_presence": [1, None]})
    broker.start()
    settle()
    broker.publish("zigbee2mqtt/Hall sensor", '{"presence": true}')
    has(api, "Hall", {"hall_sensor_presence": [1, None, 1]})


@pytest.mark.parametrize("before", [[RADAR], [RADAR, ANY_DEVICE]], ids=["widened", "overlapping"])
def test_a_sensor_lasts_until_the_last_topic_that_covers_it_goes(api, broker, before):
    subscribe(api, broker, MAT, *before)
    broker.publish("zigbee2mqtt/radar", '{"presence": true}')
    broker.publish("mat", "ON")
    has(api, "Bed", {"radar_presence": [1], "mat": [1]})
    put(api, "mqtt/topics", topics=[ANY_DEVICE])
    has(api, "Bed", {"radar_presence": [1], "mat": [1, None]})
    put(api, "mqtt/topics", topics=[])
    has(api, "Bed", {"radar_presence": [1, None], "mat": [1, None]})


def test_the_topic_of_a_replaced_device_goes_without_its_successor(api, broker, service):
    old, new = ({"topic": topic, "space": "Bed"} for topic in ("old", "new"))
    subscribe(api, broker, MAT, old, new)
    for topic, value in (("mat", 1), ("old", 20), ("new", 21)):
        broker.publish(topic, str(value))
    has(api, "Bed", {"mat": [1], "old": [20], "new": [21]})
    api.patch("/spaces/Bed/sensors/new", json={"name": "old"}).raise_for_status()
    service.handovers = type(service.handovers)()  # as after a restart
    put(api, "mqtt/topics", topics=[new])
    has(api, "Bed", {"mat": [1, None], "old": [20, 21]})


def test_the_end_comes_after_a_reading_from_a_clock_that_is_ahead(api, broker):
    subscribe(api, broker, MAT)
    broker.publish("mat", json.dumps({"timestamp": now() + 10 * MINUTE, "mat": 1}))
    has(api, "Bed", {"mat": [1]})
    put(api, "mqtt/topics", topics=[RADAR])
    has(api, "Bed", {"mat": [1, None]})


def test_the_end_waits_for_earlier_messages_and_for_the_database(api, broker, monkeypatch):
    subscribe(api, broker, MAT)
    record, end, held, released = backlog.record_readings, ending.end_readings, threading.Event(), threading.Event()

    def slow(service, space, readings, **options):
        if space == "Bed":  # a mark of `subscribe` may still be on its way
            held.set()
            released.wait(60)
        return record(service, space, readings, **options)

    def failing_once(*_):
        monkeypatch.setattr(ending, "end_readings", end)
        raise UnavailableError("down")

    monkeypatch.setattr(backlog, "record_readings", slow)
    monkeypatch.setattr(ending, "end_readings", failing_once)
    broker.publish("mat", "ON")
    assert held.wait(60)
    put(api, "mqtt/topics", topics=[RADAR])

    def hears_the_new_topic():
        broker.publish("zigbee2mqtt/radar", "{}")
        return heard

    heard, add = [], backlog.Backlog.add
    monkeypatch.setattr(backlog.Backlog, "add", lambda *arguments: heard.append(add(*arguments)))
    eventually(hears_the_new_topic)
    released.set()
    has(api, "Bed", {"mat": [1, None]})
