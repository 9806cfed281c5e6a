import json
import subprocess
import sys

import pytest

from occupancy.errors import InvalidInputError
from tests.formats.reading import contents, ms, read, times, values

A, B = "2026-03-14T18:00:00Z", "2026-03-14T18:05:00Z"
RECORDS = [{"timestamp": A, "co2": 612, "motion": "on"}, {"timestamp": B, "co2": 640, "motion": False}]


@pytest.mark.parametrize(
    "document",
    [
        RECORDS,
        {"readings": RECORDS, "version": 3},
        {"result": RECORDS},
        [RECORDS[0], {"Time": B, "CO2": "640", "Motion": "off"}],
        [{"at": A, "values": {"co2": {"value": 612}, "motion": 1}}, {"at": B, "values": {"co2": 640, "motion": 0}}],
        {"timestamp": [A, B], "co2": [612, 640], "motion": [1, 0]},
        {"columns": ["time", "co2", "motion"], "index": [0, 1], "data": [[A, 612, 1], [B, 640, 0]]},
        [["time", "co2", "motion"], [A, 612, 1], [B, 640, 0]],
        {"time": {"0": A, "1": B}, "co2": {"0": 612, "1": 640}, "motion": {"0": 1, "1": 0}},
        {"co2": {ms(A): 612, ms(B): 640}, "motion": {ms(A): 1, ms(B): 0}},
        {A: {"co2": 612, "motion": 1}, B: {"co2": 640, "motion": 0}},
        {
            "co2": [{"time": A, "value": 612}, {"time": B, "value": 640}],
            "motion": [{"time": A, "value": 1}, {"time": B, "value": 0}],
        },
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_each_shape_of_json_gives_the_same_readings(document, indent):
    upload = read(json.dumps(document, indent=indent))
    assert values(upload) == {"co2": [612, 640], "motion": [1, 0]}
    assert times(upload, "motion") == [ms(A), ms(B)]
    assert upload.skipped == []


def test_null_and_nan_are_unavailable_and_a_missing_key_is_no_reading():
    body = f'[{{"time": "{A}", "a": null, "b": NaN}}, {{"time": "{B}", "a": 1}}]'
    assert values(read(body)) == {"a": [None, 1], "b": [None]}


@pytest.mark.parametrize(
    "body", ['{"motion": "on"}', '{"readings": [{"motion": true}]}', '{"sensor": "motion", "value": 1}', "motion=on"]
)
def test_a_live_reading_takes_the_default_time(body):
    assert contents(read(body, default_time=7).readings) == {"motion": ([7], ["1.0"], (), None)}


def test_a_bad_time_is_not_replaced_by_the_default():
    with pytest.raises(InvalidInputError, match="time cannot be read"):
        read('{"time": "soon", "motion": "on"}', default_time=7)


def test_a_damaged_line_of_json_lines_is_skipped():
    upload = read(f'{json.dumps(RECORDS[0])}\n{{"cut\n{json.dumps(RECORDS[1])}\n')
    assert values(upload)["co2"] == [612, 640]
    assert upload.skipped[0].example.startswith("row 2")


def test_invalid_json_is_refused_with_its_position():
    with pytest.raises(InvalidInputError, match="line 2 column 8"):
        read('{"a": 1,\n "b" : }')


@pytest.mark.parametrize("note", ["", "},{", [{"a": 1}, {"b": 2}]])
@pytest.mark.parametrize("wrapper", [lambda rows: rows, lambda rows: {"readings": rows, "device": "d"}])
def test_a_long_list_read_in_pieces_equals_one_read_whole(small_pieces, wrapper, note):
    body = json.dumps(wrapper([{"time": ms(A) + row, "note": note, "a": row} for row in range(300)]))
    whole = read(body)
    small_pieces()
    assert contents(read(body).readings) == contents(whole.readings)
    assert list(values(whole).values()) == [list(range(300))]


def test_live_messages_load_no_heavy_library():
    script = """if True:
        import sys
        from occupancy.formats import ReadOptions, read_upload
        for body in ('{"sensor":"t","value":"1,5","unit":"°C"}', '{"a":1,"b":"x"}', '{"time":"2026-03-14","a":1}'):
            read_upload(body.encode(), ReadOptions(default_time=1, timezone="Europe/Berlin"))
        print({"pyarrow", "pandas", "python_calamine", "babel", "chardet"} & set(sys.modules))
        read_upload(b"a,b\\n" + b"1,on\\n" * 99999, ReadOptions())
        print({"pyarrow", "pandas", "babel", "chardet"} & set(sys.modules))
    """
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["set()", "{'pyarrow'}"]
