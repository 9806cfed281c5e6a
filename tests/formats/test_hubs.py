import json
import re
from pathlib import Path

import pytest

from occupancy.formats import home_assistant, limits, zigbee2mqtt
from occupancy.sensors.words import word_code
from tests.formats.reading import contents, ms, read, times, values

A, B = "2026-03-14T18:00:00Z", "2026-03-14T18:05:00Z"
PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text()


@pytest.mark.parametrize("example", re.findall(r"```(?:csv|json)\n(.*?)```", PAGE, re.DOTALL), ids=lambda _: "")
def test_each_example_in_the_manual_holds_the_same_two_readings(example):
    upload = read(example, sensor="co2")
    (name,) = (name for name in upload.readings if name.endswith("co2"))
    assert (times(upload, name), values(upload)[name], upload.skipped) == ([ms(A), ms(B)], [612, 640], [])


def test_the_manual_states_the_real_limits():
    for name, limit in vars(limits).items():
        if name.startswith("MAX_"):
            assert re.search(rf" {limit // limits.MIB:,} MiB" if name.endswith("BYTES") else rf" {limit:,} ", PAGE), (
                name
            )


def test_ragged_climate_rows_give_the_measured_temperature():
    upload = read(
        "entity_id,state,last_changed,current_temperature,hvac_action,temperature,current_temperature,temperature\n"
        f"binary_sensor.motion,on,{B}\nclimate.room,heat,{A},20.5,heating,21\nclimate.room,unavailable,{B},,,\n"
        f"water_heater.tank,eco,{A},,,,55,60\nsensor.co2,500,{A}\nsensor.co2,,{B}\nperson.a,Work,{A}\nperson.a,home,{B}\n"
    )
    assert values(upload) == {
        "binary_sensor.motion": [1],
        "climate.room.current_temperature": [20.5, None],
        "water_heater.tank.current_temperature": [55],
        "sensor.co2": [500, None],
        "person.a": [0, 1],
    }
    assert times(upload, "binary_sensor.motion") == [ms(B)]
    assert (upload.row_times.tolist(), upload.skipped) == ([ms(A), ms(B)], [])


def test_a_state_reads_the_same_alone_as_in_a_history():
    states = [
        {
            "entity_id": "sensor.t",
            "state": "1.234",
            "attributes": {"unit_of_measurement": "℃", "device_class": "temperature"},
        },
        {"entity_id": "media_player.tv", "state": "paused", "attributes": {"volume_level": 0.3}},
        {"entity_id": "device_tracker.phone", "state": "Work"},
        {"entity_id": "climate.room", "state": "off", "attributes": {"current_temperature": 19}},
        {"entity_id": "sensor.gone", "state": None},
        {"entity_id": "sensor.song", "state": "Yesterday"},
    ]
    states = [state | {"last_changed": A} for state in states]
    alone = {name: series for state in states for name, series in home_assistant.read_history(state).items()}
    assert contents(alone) == contents(home_assistant.read_history([[state] for state in states]))
    assert {name: row[1:] for name, row in contents(alone).items()} == {
        "sensor.t": (["1.234"], ((ms(A), "°C"),), "temperature"),
        "media_player.tv": (["0.0"], (), None),
        "device_tracker.phone": ([repr(word_code("Work"))], (), None),
        "sensor.song": ([repr(word_code("Yesterday"))], (), None),
        "climate.room.current_temperature": (["19.0"], (), None),
        "sensor.gone": (["nan"], (), None),
    }


def test_an_empty_history_is_no_error_for_a_poller():
    assert home_assistant.read_history([]) == home_assistant.read_history([[]]) == {}


def test_the_short_keys_of_the_websocket_api_are_read():
    history = {"sensor.a": [{"s": "1", "a": {"unit_of_measurement": "W"}, "lu": ms(A) / 1000 + 0.25}]}
    assert contents(home_assistant.read_history(history)) == {
        "sensor.a": ([ms(A) + 250], ["1.0"], ((ms(A) + 250, "W"),), None)
    }


def test_openhab_keeps_the_last_of_two_rows_with_one_time():
    data = [{"time": ms(at), "state": state} for at, state in ((A, "CLOSED"), (B, "CLOSED"), (B, "OPEN"))]
    upload = read(
        json.dumps([{"name": "Door", "data": data}, {"name": "T", "data": [{"time": ms(A), "state": "UNDEF"}]}])
    )
    assert (values(upload), upload.skipped) == ({"door": [0, 1], "t": [None]}, [])


def test_influx_tables_with_different_columns_are_all_read():
    upload = read(
        "#group,false,false,false,false,true,true,true,true\r\n#default,_result,,,,,,,\r\n"
        ",result,table,_time,_value,_field,_measurement,domain,entity_id\r\n"
        f",,0,{A},21.5,value,°C,sensor,t\r\n,,1,{A},Kitchen,friendly_name_str,°C,sensor,t\r\n"
        f",,2,{A},1,value,binary_sensor.door,binary_sensor,door\r\n\r\n"
        "#group,false,false,true,false,false,true,true,true\r\n"
        ",result,table,_start,_time,_value,_field,_measurement,room\r\n"
        f",,3,{A},{B},600,co2,air,hall\r\n,,4,{A},{B},700,co2,air,study\r\n\r\n"
    )
    assert values(upload) == {"sensor.t": [21.5], "binary_sensor.door": [1], "hall_co2": [600], "study_co2": [700]}
    assert [series.unit for series in upload.readings.values()] == ["°C", None, None, None]
    assert (times(upload, "hall_co2"), upload.skipped) == ([ms(B)], [])


def test_a_pivoted_influx_table_keeps_its_tags():
    upload = read(f",result,table,_time,_measurement,room,co2\n,,0,{A},air,hall,600\n,,1,{A},air,study,700\n")
    assert (values(upload), upload.skipped) == ({"hall_co2": [600], "study_co2": [700]}, [])


def test_zigbee_contact_means_closed_and_housekeeping_is_dropped():
    payload = {"contact": True, "occupancy": True, "battery": 9, "voltage": 3000, "update": {}, "effect": "blink"}
    expected = {"hall_contact": ([7], ["0.0"], (), "opening"), "hall_occupancy": ([7], ["1.0"], (), "motion")}
    assert contents(zigbee2mqtt.read_payload("Hall", payload, 7)) == expected
    assert contents(read(json.dumps(payload), sensor="Hall", default_time=7).readings) == expected
    message = {"topic": "zigbee2mqtt/Hall", "payload": json.dumps(payload)}
    assert contents(read(json.dumps(message), default_time=7).readings) == expected
    assert zigbee2mqtt.read_payload("Hall", {"battery": 9}, 7) == {}
