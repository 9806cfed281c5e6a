"""What devices and bridges really send over MQTT: their wills, their settings, their codes and their clocks."""

import json
from math import isnan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.hubs.mqtt.held import Held
from occupancy.hubs.mqtt.messages import Message, TopicReader
from occupancy.readings import HOUR, MINUTE, Series, iso_time, now
from occupancy.sensors.classify import stated_kind
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.linking.topics import follow_topics, store_topics
from occupancy.store.links import Feed, Hub, Link, list_feeds, save_link
from tests.hubs.linking import has, heartbeats, shows, stored, subscribe, use_broker, values
from tests.support.waiting import eventually

ZWAVE_MOTION = "zwave/hall/eye/notification/endpoint_0/Home_Security/Motion_sensor_status"


class Subscription:
    def __init__(self, topic, format="plain"):
        feed = Feed(1, "mqtt", 1, topic, {"format": format, "sensor": None}, {}, False, None, {}, "Hall")
        self.reader, self.at = TopicReader(feed, Held({}, set())), now()

    def read(self, topic, payload, retained=False, later=1):
        self.at += later
        text = payload if isinstance(payload, str) else json.dumps(payload)
        readings = self.reader.read(Message(topic, text.encode(), retained, self.at))
        self.reader.feeds(dict.fromkeys(readings, topic))
        return readings

    def hear(self, *arguments, **options):
        readings = self.read(*arguments, **options).values()
        return [None if isnan(series.values[-1]) else series.values[-1] for series in readings]


def test_wills_end_their_own_sensors_and_a_brief_outage_is_undone(api, broker):
    senders = {  # topic: (payload, will, offline, online)
        "zigbee2mqtt/eye": ('{"presence": true}', "zigbee2mqtt/bridge/state", '{"state":"offline"}', "online"),
        "stat/plug/RESULT": ('{"Switch1": "ON"}', "tele/plug/LWT", "Offline", "Online"),
        "lamp/tele/SENSOR": ('{"Switch1": "ON"}', "lamp/tele/LWT", "Offline", "Online"),
        "node/binary_sensor/radar/state": ("ON", "node/status", "offline", "online"),
        "shellies/eye/status": ('{"motion": true}', "shellies/eye/online", "false", "true"),
        "frigate/hall/person": ("2", "frigate/available", "offline", "online"),
        ZWAVE_MOTION: ("8", "zwave/_CLIENTS/ZWAVE_GATEWAY-a/status", '{"value": false}', '{"value": true}'),
    }
    settle = subscribe(api, broker, *({"topic": topic, "space": "Hall"} for topic in (*senders, "node2/pir")))
    broker.publish("node2/pir", "ON")
    for topic, (payload, will, offline, online) in senders.items():
        for message in ((topic, payload), (will, offline), (will, online)):
            broker.publish(*message)
    settle()
    found = values(api, "Hall")
    assert found.pop("node2_pir") == [1]
    assert list(found.values()) == [[1, None, 1]] * len(senders), found
    assert eventually(lambda: heartbeats(api, "Hall")) == [1]


def test_a_value_does_not_come_back_after_a_long_outage_or_from_before_it():
    node = Subscription("node/#")
    assert node.hear("node/sensor/co2/state", "600") == [600]
    assert node.hear("node/status", "offline") == [None]
    assert node.hear("node/sensor/co2/state", "600", retained=True) == []
    assert node.hear("node/status", "online", later=HOUR) == []
    assert node.hear("node/sensor/co2/state", "600") == [600]


def test_a_battery_device_that_goes_back_to_sleep_keeps_its_value():
    door = Subscription("shellies/door/sensor/state")
    door.hear("shellies/door/online", "true")
    assert door.hear("shellies/door/sensor/state", "open") == [1]
    assert door.hear("shellies/door/online", "false", later=2 * MINUTE) == []


def test_a_topic_named_status_may_be_a_sensor():
    assert Subscription("hall/pir/status").hear("hall/pir/status", "true") == [1]
    assert Subscription("hall/pir").hear("hall/status", "ON") == []


@pytest.mark.parametrize(("retained", "expected"), [(None, [1, None]), ("OFF", [1, 0]), ("ON", [1, 1])])
def test_an_off_that_was_missed_does_not_hold_the_room(api, service, broker, retained, expected):
    went_down = now() - 3 * HOUR
    record_readings(service, "Hall", {"hall_pir": Series.of([went_down], [1])})
    with service.database.write() as connection:
        save_link(
            connection, Link(Hub.MQTT, broker.url, None, {"base_topic": "a", "discovery_prefix": "b", "username": None})
        )
    follow_topics(service, {("Hall", "hall/pir"): {"format": "plain", "sensor": None}})
    with service.database.read() as connection:
        (feed,) = list_feeds(connection, Hub.MQTT)
    store_topics(service, feed, {"hall_pir": "hall/pir"})
    if retained:
        broker.publish("hall/pir", retained, retain=True)
    use_broker(api, broker)
    has(api, "Hall", {"hall_pir": expected})
    if not retained:
        assert stored(api, "Hall")["hall_pir"][-1][0] == went_down + 10 * MINUTE
        shows(api, "Hall", None)


def test_after_a_brief_gap_an_on_holds_for_some_minutes_and_for_good_once_it_is_repeated():
    held = Held({name: Series.of([now() - MINUTE], [1]) for name in ("pir", "radar", "co2")}, set())
    held.doubt(["pir", "radar", "co2"], now() - 11 * MINUTE)
    held.confirm(["radar"])
    assert list(held.overdue()) == ["pir"]
    held.doubt(["radar"], held.heard_at)
    assert list(held.overdue()) == ["pir"]


def test_zigbee2mqtts_list_of_devices_tells_measurements_from_settings():
    def exposed(name, access=1, **more):
        return {"type": "binary", "name": name, "property": name, "access": access, **more}

    radar = [exposed("presence", 5), exposed("motion_detection", 7), exposed("motion_led", category="config")]
    radar += [exposed("presence_count", category="diagnostic"), {"type": "switch", "features": [exposed("state", 7)]}]
    lamp = [{"type": "light", "features": [exposed("state", 7)]}, exposed("power"), exposed("occupancy")]
    listing = [{"friendly_name": name, "definition": {"exposes": it}} for name, it in (("a", radar), ("b", lamp))]
    listing += [{"friendly_name": "Coordinator", "definition": None, "notes": "x" * 100_000}]
    payload = dict.fromkeys(("presence", "motion_detection", "motion_led", "presence_count", "state", "unlisted"), True)
    for topic, names in (("zigbee2mqtt/a", ["a_presence", "a_state"]), ("zigbee2mqtt/+", ["a_presence"])):
        zigbee = Subscription(topic, "zigbee2mqtt")
        assert "zigbee2mqtt/bridge/devices" in zigbee.reader.describing_filters
        zigbee.read("zigbee2mqtt/bridge/devices", listing, retained=True)
        assert sorted(zigbee.read("zigbee2mqtt/a", payload)) == names
    assert list(zigbee.read("zigbee2mqtt/b", {"state": "ON", "power": 9, "occupancy": True})) == ["b_occupancy"]


@pytest.mark.parametrize("hours_ahead", [-8, 1, 5.5])
def test_tasmotas_local_time_is_not_taken_for_utc(hours_ahead):
    tasmota = Subscription("tele/hall/SENSOR")
    local = iso_time(now() + int(hours_ahead * HOUR))[:19]
    payload = {"Time": local, "Switch1": "ON", "ENERGY": {"TotalStartTime": "2020-01-01T00:00:00", "Power": 12}}
    readings = tasmota.read("tele/hall/SENSOR", payload)
    assert [series.times.tolist() for series in readings.values()] == [[tasmota.at]] * 2
    assert [stated_kind(*reading) for reading in readings.items()].count("media") == 0


@pytest.mark.parametrize(
    ("topic", "payload", "expected"),
    [
        (
            "shellies/shellymotionsensor-1/status",
            {"motion": False, "timestamp": 1700000000, "active": True, "lux": 70, "bat": 67},
            [("motion", 0), ("light", 70)],
        ),
        (
            "desk/status/switch:0",
            {"id": 0, "apower": 61.5, "voltage": 230, "aenergy": {"minute_ts": 1}},
            [("power", 61.5)],
        ),
        ("frigate/hall/person", "3", [("presence", 1)]),
        (ZWAVE_MOTION, {"value": 8}, [("motion", 1)]),
        (ZWAVE_MOTION, "0", [("motion", 0)]),
        ("zwave/5/113/0/Access_Control/Door_state", {"value": 23}, [("door", 0)]),
        ("node/binary_sensor/hall_motion/state", "ON", [("motion", 1)]),
        *((f"frigate/hall/{leaf}", "1", []) for leaf in ("cat", "all", "motion", "motion/state", "person/snapshot")),
        ("zwave/hall/eye/configuration/endpoint_0/Motion_Detection", {"value": 1}, []),
        ("node/switch/motion_enable/state", "ON", []),
        ("node/debug", "a line of its log", []),
        ("tele/hall/STATE", {"LoadAvg": 19, "Wifi": {"RSSI": 80}}, []),
        ("cmnd/hall/POWER", "ON", []),
    ],
)
def test_under_a_wildcard_only_what_tells_of_people_is_read(topic, payload, expected):
    everything = Subscription("#")
    readings = everything.read(topic, payload)
    assert [(stated_kind(name, series), series.values[-1]) for name, series in readings.items()] == expected
    assert all(series.times.tolist() == [everything.at] for series in readings.values())


_LEVELS = st.sampled_from(["zigbee2mqtt", "bridge", "devices", "state", "status", "online", "tele", "Door_state", ""])
_KEYS = st.sampled_from(["state", "value", "status", "definition", "exposes", "friendly_name", "Time", "motion"])
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 30) | st.sampled_from(["online", "offline", "Dead", "ON"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(
    st.sampled_from(["plain", "zigbee2mqtt", "statestream"]),
    st.lists(st.tuples(st.lists(_LEVELS, min_size=1, max_size=3).map("/".join), _JSON, st.booleans()), max_size=6),
)
def test_any_message_gives_readings_or_is_refused(format, messages):
    everything = Subscription("#", format)
    for message in messages:
        try:
            readings = everything.read(*message)
        except (InvalidInputError, TooLargeError):
            continue
        assert all(len(series) for series in readings.values())
