"""Logs of events and of spells, and the columns that tell devices apart."""

import pytest

from occupancy.errors import InvalidInputError
from occupancy.readings import HOUR, MINUTE
from tests.formats.reading import ms, read, times, values
from tests.formats.writers import lines

T = ms("2026-03-14T18:00:00Z")
A, B, C, D = (f"2026-03-14 18:0{minute}:00" for minute in range(4))
LOG = [(A, "M003", "ON"), (B, "T1", "21.5"), (C, "M003", "OFF")]


@pytest.mark.parametrize(
    "body",
    [
        lines(LOG, " "),
        lines(LOG, "  "),
        lines(LOG, "\t"),
        lines(LOG, ","),
        lines(LOG, " ").replace("ON", "ON\tSleeping begin"),
        lines(LOG, ",").replace(" ", ","),
        "Flat 3\n" + lines(LOG, " "),
        "date time sensor value\n" + lines(LOG, " "),
        "timestamp sensor value\n" + lines(LOG, " "),
        "  Date Time            Sensor name   Value \n" + "".join(f"  {a}  {b:12}  {c:>5} \n" for a, b, c in LOG),
        "Time\t\t\tSensor\tValue\n----\t\t\t------\t-----\n" + "".join(f"{a}\t{b}\t\t{c}\n" for a, b, c in LOG),
    ],
)
def test_a_log_parted_by_white_space_or_without_a_header(body):
    upload = read(body)
    assert (values(upload), upload.skipped) == ({"m003": [1, 0], "t1": [21.5]}, [])
    assert times(upload, "m003") == [T, T + 2 * MINUTE]


def test_two_tabs_are_still_an_empty_cell_where_the_header_has_one_between_names():
    assert values(read(f"time\ta\tb\n{A}\t\t2\n{B}\t1\t\n")) == {"a": [1], "b": [2]}


def test_an_aligned_row_that_lacks_a_cell_is_skipped_not_shifted():
    rows = "".join(f"{T + row}  1  2\n" for row in range(20))
    upload = read(f"time  a  b\n{rows}{T + HOUR}     9\n")
    assert (set(values(upload)["a"]), [skip.count for skip in upload.skipped]) == ({1}, [1])


def test_numbers_without_a_header_are_refused_for_that():
    with pytest.raises(InvalidInputError, match="no header"):
        read(f"{A} 21.5 612\n{B} 21.6 640\n")


@pytest.mark.parametrize(
    ("header", "rest", "name"),
    [
        ("start,end,sensor", "bed", "bed"),
        ("from,to,sensor,state", "bed,on", "bed"),
        ("StartTime,EndTime,what,duration", "bed,60", "bed"),
        ("Start time,End time,ID,Val", "24,1", "24"),
        ("Start time,End time,Location,Type,Place", "Bed,Pressure,Bedroom", "bed_pressure_bedroom"),
        ("start,end,bed", "on", "bed"),
    ],
)
@pytest.mark.parametrize("delimiter", [",", "\t\t"])
def test_a_spell_turns_its_sensor_off_at_its_end(header, rest, name, delimiter):
    upload = read(f"{header}\n{A},{B},{rest}\n{C},{D},{rest}\n".replace(",", delimiter))
    assert (values(upload), upload.skipped) == ({name: [1, 0, 1, 0]}, [])
    assert times(upload, name) == [T + minute * MINUTE for minute in range(4)]


def test_spells_may_overlap_touch_go_on_or_be_wrong():
    upload = read(f"start,end,sensor\n{A},{C},a\n{B},{D},a\n{A},{B},b\n{B},{C},b\n{A},,c\n{B},{A},d\n{A},{A},e\n")
    assert {name: [at - T for at in times(upload, name)] for name in upload.readings} == {
        "a": [0, 3 * MINUTE],
        "b": [0, 2 * MINUTE],
        "c": [0],
        "e": [0, 1],
    }
    assert [skip.reason for skip in upload.skipped] == ["the spell ends before it starts"]


def test_a_meter_with_a_start_and_an_end_is_read_at_its_starts():
    assert values(read(f"start,end,used\n{A},{B},0.5\n{B},{C},1\n"))["used"] == [0.5, 1]


@pytest.mark.parametrize(
    ("header", "ids", "names"),
    [
        ("time,id,co2", (12, 24), {"12_co2", "24_co2"}),
        ("time,id,co2", (1, 2, 3), {"1_co2", "2_co2", "3_co2"}),
        ("time,idx,value", (12, 24), {"12", "24"}),
        ("time,Room ID,co2", (12, 24), {"12_co2", "24_co2"}),
        ("time,mac,value", ("0A:01", "0A:02"), {"0a:01", "0a:02"}),
        ("time,id,co2", (7,), {"co2"}),
        ("time,index,co2", range(5), {"co2"}),
    ],
)
def test_ids_that_repeat_tell_devices_apart(header, ids, names):
    rows = [(T + minute * MINUTE + at, each, 5) for minute in range(8) for at, each in enumerate(ids)]
    assert set(read(f"{header}\n{lines(rows)}").readings) == names


def test_ids_that_add_nothing_or_follow_each_other_stay_out_of_the_names():
    sessions = [(T + row, row // 10, 5) for row in range(30)]
    assert set(read("time,id,co2\n" + lines(sessions)).readings) == {"co2"}
    named = [(T + row, row % 2 * 5, "ab"[row % 2], 5) for row in range(30)]
    assert set(read("time,id,sensor,value\n" + lines(named)).readings) == {"a", "b"}


N = T * 10**6


@pytest.mark.parametrize(
    "body",
    [
        f'name,tags,time,co2\nair,"floor=1,room=hall",{N},600\nname,tags,time,co2\nair,"floor=1,room=study",{N},700\n',
        f'name,tags,time,mean\nco2,"floor=1,room=hall",{N},600\nco2,"floor=1,room=study",{N},700\n',
        f"# DML\nair,room=hall,floor=1 co2=600i {N}\n\nair,floor=1,room=study co2=7e2 {N // 10**9}\n",
    ],
)
def test_influx_tags_tell_sensors_apart(body):
    upload = read(body)
    assert (values(upload), upload.skipped) == ({"1_hall_co2": [600], "1_study_co2": [700]}, [])
    assert times(upload, "1_study_co2") == [T]


def test_an_influx_row_may_have_several_fields_and_lack_some():
    body = f"name,tags,time,co2,lux\nair,room=hall,{N},600,\nair,room=study,{N},700,3\n"
    assert values(read(body)) == {"hall_co2": [600], "study_co2": [700], "study_lux": [3]}


def test_influx_tags_may_be_columns():
    rows = [("air", N + row * 10**9, ("north", "south")[row % 2], row % 2) for row in range(4)]
    assert values(read("name,time,side,value\n" + lines(rows))) == {"north_air": [0, 0], "south_air": [1, 1]}


def test_line_protocol_as_home_assistant_writes_it():
    upload = read(
        f'°C,domain=sensor,entity_id=t value=21.5,friendly_name_str="Hall, \\"top\\" a=b" {N}\n'
        f"binary_sensor.door,domain=binary_sensor,entity_id=door value=1 {N}\n"
        "room\\ air,place=guest\\ room open=t\nnonsense\n",
        default_time=7,
    )
    assert values(upload) == {"sensor.t": [21.5], "binary_sensor.door": [1], "guest_room_open": [1]}
    assert (upload.readings["sensor.t"].unit, times(upload, "guest_room_open")) == ("°C", [7])
    assert [skip.example for skip in upload.skipped] == ["row 4: 'nonsense'"]
