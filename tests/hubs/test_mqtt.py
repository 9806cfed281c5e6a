"""Topics in and out, on a real Mosquitto."""

import json
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from occupancy.errors import UnavailableError
from occupancy.hubs.mqtt import backlog
from occupancy.readings import HOUR
from occupancy.store.spaces import delete_space
from tests.hubs.linking import has, put, refusal, subscribe, use_broker, values
from tests.support.processes import Server
from tests.support.rooms import END, as_csv, room
from tests.support.waiting import eventually

SENSOR = "zigbee2mqtt/Hall sensor"


def test_zigbee2mqtt_state_that_is_retained_or_resent_is_not_new_motion(api, broker):
    broker.publish(SENSOR, json.dumps({"occupancy": True, "temperature": 20.5, "battery": 90}), retain=True)
    subscribe(api, broker, {"topic": SENSOR, "space": "Hall"})
    has(api, "Hall", {"hall_sensor_temperature": [20.5]})

    for payload in ({"occupancy": True}, {"occupancy": True, "battery": 89}, {"occupancy": False}):
        broker.publish(SENSOR, json.dumps(payload))
    broker.publish(f"{SENSOR}/availability", '{"state": "offline"}')
    has(api, "Hall", {"hall_sensor_temperature": [20.5, None], "hall_sensor_occupancy": [1, 0, None]})


def test_it_reconnects_and_takes_no_retained_message_for_motion(api, broker):
    settle = subscribe(api, broker, {"topic": "hall/pir", "space": "Hall"})
    for payload, retain in (("ON", True), ("OFF", False)):
        broker.publish("hall/pir", payload, retain)
    has(api, "Hall", {"hall_pir": [1, 0]})

    subscribe(api, broker, {"topic": "hall/pir", "space": "Hall"})  # the broker sends its retained ON again
    broker.stop()
    assert f"the broker at {broker.url}" in eventually(lambda: api.get("/hubs/mqtt").json()["error"])
    assert api.post("/readings?space=Other", json={"co2": 500}).is_success
    broker.start()
    settle()
    broker.publish("hall/pir", "ON")
    has(api, "Hall", {"hall_pir": [1, 0, 1]})
    eventually(lambda: api.get("/hubs/mqtt").json()["connected"])


def test_statestream_gives_units_and_leaves_out_lights_and_our_own_entities(api, broker):
    broker.publish("ha/sensor/desk/unit_of_measurement", '"W"', retain=True)
    subscribe(api, broker, {"topic": "ha/#", "space": "Office", "format": "statestream"})
    for entity, state in (("light/desk", "on"), ("binary_sensor/occupancy_office", "on"), ("sensor/desk", "61")):
        broker.publish(f"ha/{entity}/state", state)
    has(api, "Office", {"sensor.desk": [61]})
    units = {sensor["name"]: sensor["unit"] for sensor in api.get("/spaces/Office").json()["sensors"]}
    assert units["sensor.desk"] == "W"  # a heartbeat may have arrived too


def test_a_message_that_is_no_reading_is_reported_and_the_next_is_read(api, broker):
    subscribe(api, broker, {"topic": "air/+", "space": "Office"}, {"topic": "#", "space": "All"})
    for payload in (b"\xff\xfe", "x" * 100_000, "[" * 5000, '{"co2": [[]]}', "", "812 ppm"):
        broker.publish("air/co2", payload)
    broker.publish("air/shelf", '{"temperature": 21.5}')
    has(api, "Office", {"air_co2": [812], "air_shelf_temperature": [21.5]})
    assert "air/co2 was skipped" in eventually(lambda: api.get("/hubs/mqtt").json()["error"])
    assert not [sensor for sensor in values(api, "All") if sensor.startswith("occupancy")]


def test_the_state_clears_on_time_with_no_new_reading(api, broker, monkeypatch):
    clock = [END + 4 * HOUR]
    monkeypatch.setattr(time, "time_ns", lambda: clock[0] * 1_000_000)
    api.fit(as_csv(room("Hallway", end=clock[0]).readings), "Hall / #1")
    use_broker(api, broker)
    with broker.listening("occupancy/hall_1/state") as heard:
        eventually(lambda: heard)
        for state in ("on", "off"):
            clock[0] += 1000
            api.post("/readings", params={"space": "Hall / #1"}, json={"motion": state}).raise_for_status()
            eventually(lambda: len(heard) == 2)
        assert api.predict("Hall / #1")["occupied"]
        clock[0] += HOUR
        eventually(lambda: len(heard) == 3)
    assert [payload for _, payload in heard] == ["OFF", "ON", "OFF"]


def test_disconnecting_leaves_nothing_on_the_broker(api, broker):
    api.post("/readings?space=Hall", json={"battery": 90})
    with broker.listening("#") as heard:
        use_broker(api, broker)
        eventually(lambda: dict(heard).get("occupancy/status") == "online")
        assert dict(heard)["occupancy/hall/availability"] == "offline"  # it has no answer
        assert api.delete("/hubs/mqtt").status_code == 204
        eventually(lambda: not any(dict(heard).values()))


def test_mistakes_are_named_and_store_nothing(api, broker):
    assert "wants a user name" in refusal(api, "mqtt", url=broker.url)
    assert "refused the user name" in refusal(api, "mqtt", url=broker.url, username="home", password="wrong")
    assert "must look like mqtt://" in refusal(api, "mqtt", url=broker.url.replace("mqtt", "http"))
    assert "base_topic" in refusal(api, "mqtt", url=broker.url, base_topic="a/#")
    assert "Connect first" in refusal(api, "mqtt/topics", 409, topics=[])
    assert "whole level" in refusal(api, "mqtt/topics", topics=[{"topic": "a/#/b", "space": "a"}])
    broker.stop()
    assert "nothing listens there" in refusal(api, "mqtt", 503, url=broker.url)
    assert api.get("/hubs/mqtt").json()["url"] is None


@pytest.mark.parametrize("role", ["read-only", "hub"])
def test_only_an_admin_key_changes_links(api, broker, role):
    key = api.post("/keys", json={"name": role, "role": role}).json()["key"]
    api.headers["Authorization"] = f"Bearer {key}"
    refusal(api, "mqtt", 403, url=broker.url, **broker.credentials)
    refusal(api, "mqtt/topics", 403, topics=[])
    refusal(api, "home-assistant", 403, url=broker.url, token="t")
    refusal(api, "home-assistant/areas", 403, areas="all")
    assert api.delete("/hubs/mqtt").status_code == 403
    assert api.get("/hubs/mqtt").is_success


def test_the_commands_connect_a_broker_and_its_topics(server, broker):
    server.env["MQTT_PASSWORD"] = broker.credentials["password"]
    assert "connected" in server.cli("connect", "mqtt", broker.url, "--username", "home").stdout
    for topic in (SENSOR, "hall/pir"):
        assert server.cli("connect", "topic", topic, "--space", "Hall").returncode == 0
    assert server.cli("connect", "topic", "hall/pir", "--space", "Hall", "--remove").returncode == 0
    assert json.loads(server.cli("hubs", "--json").stdout)["mqtt"]["topics"] == [
        {"topic": SENSOR, "space": "Hall", "format": "zigbee2mqtt", "sensor": None}
    ]
    assert broker.credentials["password"] not in server.log


def test_a_frozen_broker_holds_up_neither_requests_nor_a_stop(server, broker):
    use_broker(server.http, broker)
    eventually(lambda: server.has_said("mqtt: connected"))
    server.wait_for_worker()
    broker.process.send_signal(signal.SIGSTOP)
    for number in range(20):
        assert server.http.post(f"/readings?space={number}", json={"motion": "on"}).is_success
    assert server.stop() == 0


def test_messages_wait_while_the_database_is_down(broker, postgres, tmp_path):
    with Server(tmp_path, "--no-worker", database_url=postgres.new_database()) as server:
        subscribe(server.http, broker, {"topic": "hall/pir", "space": "Hall"})
        postgres.stop()
        try:
            for payload in ("ON", "OFF", "ON"):
                broker.publish("hall/pir", payload)
        finally:
            postgres.start()
        eventually(lambda: server.http.get("/spaces").is_success)
        has(server.http, "Hall", {"hall_pir": [1, 0, 1]})


def test_a_waiting_message_outlives_a_lost_connection(api, broker, monkeypatch):
    subscribe(api, broker, {"topic": "hall/pir", "space": "Hall"})
    tried = []

    def down(_, space, *__, **___):
        if space == "Hall":
            tried.append(space)
            raise UnavailableError("The database is down.")

    with monkeypatch.context() as outage:
        outage.setattr(backlog, "record_readings", down)
        broker.publish("hall/pir", "ON")
        eventually(lambda: tried)
        broker.stop()
        eventually(lambda: api.get("/hubs/mqtt").json()["error"])
        broker.start()
        eventually(lambda: api.get("/hubs/mqtt").json()["connected"])
    has(api, "Hall", {"hall_pir": [1]})


def test_a_name_that_no_export_could_carry_is_reported(api, broker):
    subscribe(api, broker, {"topic": "hall/#", "space": "Hall"})
    broker.publish("hall/" + "x" * 255, "1")
    assert "255 characters" in eventually(lambda: api.get("/hubs/mqtt").json()["error"])
    assert api.get("/spaces/Hall/export").status_code == 200


def test_readings_that_hit_a_fault_do_not_hold_up_later_ones(api, broker, monkeypatch):
    settle, record = subscribe(api, broker, {"topic": "hall/pir", "space": "Hall"}), backlog.record_readings

    def faulty(service, space, readings, **options):
        if space == "Hall":
            raise RuntimeError
        return record(service, space, readings, **options)

    monkeypatch.setattr(backlog, "record_readings", faulty)
    broker.publish("hall/pir", "ON")
    settle()


def test_a_change_of_topics_loses_no_message(api, broker, monkeypatch):
    hall = {"topic": "hall/pir", "space": "Hall"}
    subscribe(api, broker, hall)
    tried = []

    def down(_, space, *__, **___):
        tried.append(space)
        raise UnavailableError("The database is busy.")

    with monkeypatch.context() as outage:
        outage.setattr(backlog, "record_readings", down)
        broker.publish("hall/pir", "0")
        eventually(lambda: tried)
        for number in range(1, 30):
            put(api, "mqtt/topics", topics=[hall, {"topic": f"other/{number}", "space": "Other"}])
            broker.publish("hall/pir", str(number))
    has(api, "Hall", {"hall_pir": list(range(30))})


def test_a_replaced_device_that_goes_offline_does_not_blank_its_successor(api, broker):
    settle = subscribe(api, broker, {"topic": "zigbee2mqtt/+", "space": "Hall"})
    for device, value in (("old", 20), ("new", 21)):
        broker.publish(f"zigbee2mqtt/{device}", json.dumps({"temperature": value}))
    settle()
    api.patch("/spaces/Hall/sensors/new_temperature", json={"name": "old_temperature"}).raise_for_status()
    broker.publish("zigbee2mqtt/old/availability", "offline")
    settle()
    assert values(api, "Hall") == {"old_temperature": [20, 21]}


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_topics_can_be_set_while_their_space_is_being_deleted(api, broker, service):
    topics = [{"topic": "hall/pir", "space": "Hall"}]
    use_broker(api, broker)
    put(api, "mqtt/topics", topics=topics)

    def is_waiting():
        with service.database.read() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM pg_locks WHERE NOT granted").scalar()

    with ThreadPoolExecutor() as threads:
        with service.changing("Hall") as (connection, space):
            setting = threads.submit(put, api, "mqtt/topics", topics=topics)
            eventually(is_waiting)
            delete_space(connection, space.id)
        assert len(setting.result()["topics"]) == 1


def test_what_has_arrived_is_stored_before_the_link_ends(api, broker, monkeypatch):
    subscribe(api, broker, {"topic": "hall/pir", "space": "Hall"})
    record, released = backlog.record_readings, threading.Event()
    add, arrived = backlog.Backlog.add, []

    def slow(*arguments, **options):
        released.wait(60)
        return record(*arguments, **options)

    def noted(self, readers, message):
        add(self, readers, message)
        arrived.append(message.topic)

    monkeypatch.setattr(backlog, "record_readings", slow)
    monkeypatch.setattr(backlog.Backlog, "add", noted)
    for number in range(5):
        broker.publish("hall/pir", str(number))
    eventually(lambda: arrived.count("hall/pir") == 5)
    api.delete("/hubs/mqtt").raise_for_status()
    eventually(lambda: "occupancy-in disconnected" in broker.log)
    released.set()
    has(api, "Hall", {"hall_pir": [*range(5), None]})
