import gzip
from datetime import date, datetime, time

import httpx
import numpy as np
import pytest

from occupancy.errors import InvalidInputError
from occupancy.formats import NO_TIME, read_value
from occupancy.sensors.words import word_code
from tests.formats.reading import contents, ms, read, times, values, workbook, zipped

A, B = "2026-03-14T18:00:00Z", "2026-03-14T18:05:00Z"
CLEAN = f"timestamp,Küche (°C),motion\n{A},21.5,on\n{B},-0.25,off\n"


@pytest.mark.parametrize(
    "body",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.upper(),
        CLEAN.replace("Küche (°C)", '"Küche\n(°C)"'),
        CLEAN + CLEAN,
        CLEAN.replace("timestamp", "when"),
        CLEAN.replace("timestamp", ""),
        CLEAN.replace("ü", "u\u0308").replace("(°C)", "[℃]"),
        f"```csv\n{CLEAN}```\n",
        f"My kitchen, March\nExported,2026-03-15 10:00\n\n{CLEAN}",
        f"# time, value and more; see the manual\n{CLEAN}",
        f"timestamp,Küche,motion\n,°C,\n{A},21.5,on\n{B},-0.25,off\n",
        f'timestamp,Küche,motion\n{B},"−0,25 °C",False\n{A},"21,5°C",True\n',
        f",timestamp,Küche (°C),motion\n0,{A},21.5,OPEN\n1,{B},(0.25),CLOSED\n",
        f'"timestamp","Küche (°C)","motion"\n"1","{A}",21.5,1\n"2","{B}",-0.25,0\n',
        f"time,sensor,value,unit\n{A},Küche,21.5,°C\n{A},motion,on,\n{B},küche,-0.25,degC\n{B},motion,off,\n",
        f"time,what,value\n{A},Küche (°C),21.5\n{A},motion,on\n{B},Küche (°C),-0.25\n{B},motion,off\n",
        workbook(
            about=[["Made by hand"], ["Ask me"]],
            data=[
                ["Kitchen"],
                [],
                [None, "Date", "Time", "Küche (°C)", "motion"],
                [None, date(2026, 3, 14), time(18), 21.5, True],
                [None, date(2026, 3, 14), time(18, 5), "-0,25", False],
            ],
        ),
    ],
    ids=lambda _: "",
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(body):
    upload = read(body)
    assert contents(upload.readings) == {
        "küche": ([ms(A), ms(B)], ["21.5", "-0.25"], ((ms(A), "°C"),), None),
        "motion": ([ms(A), ms(B)], ["1.0", "0.0"], (), None),
    }
    assert upload.skipped == []


def test_an_empty_cell_is_no_reading_but_unavailable_is_one():
    assert values(read(f"time,a,b\n{A},,unavailable\n{B},1,NULL\n")) == {"a": [1], "b": [None, None]}


def test_bad_cells_and_rows_are_skipped_and_named():
    upload = read(f"time,a,b\n{A},oops,1\n\nnever,2,2\n{B},3,inf\n{B},4,5,6\n")
    assert values(upload) == {"a": [3], "b": [1]}
    assert upload.row_times.tolist()[:3] == [ms(A), NO_TIME, ms(B)]
    examples = {skip.example.split(" (")[0]: skip.count for skip in upload.skipped}
    assert examples == {f"row 6: '{B},4,5,6'": 1, "row 4, column 'time': 'never'": 1, "row 2, column 'a': 'oops'": 2}


def test_a_row_with_too_many_cells_keeps_its_place_among_the_rows():
    assert read(f"time,a\n{A},1\n{A},2,5\n{B},3\n").row_times.tolist() == [ms(A), NO_TIME, ms(B)]


def test_a_stray_quote_swallows_no_rows():
    rows = [f"2026-03-14T18:{minute:02}:00Z,{minute},x" for minute in range(50)]
    rows[3] = rows[3].replace("x", '"5 inch')
    assert values(read("\n".join(["time,a,note", *rows])))["a"] == list(range(50))


def test_a_quoted_cell_may_span_lines():
    assert values(read(f'time,"hall\nco2"\n{A},1\n')) == {"hall_co2": [1]}
    assert values(read(f'time,note,a\n{A},"one\ntwo",1\n{B},,2\n')) == {"a": [1, 2]}


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1.234", "21,5"], {}, [1234, 21.5]),
        (["1,234", "21,5"], {}, [1.234, 21.5]),
        (["1,234", "21.5"], {}, [1234, 21.5]),
        (["1 234,5", "1.234.567"], {}, [1234.5, 1234567]),
        (["1,234", "900"], {"decimal": "point"}, [1234, 900]),
        (["1.234", "900"], {"decimal": "comma"}, [1234, 900]),
        (["0,123", "900"], {}, [0.123, 900]),
    ],
)
def test_other_numbers_or_the_option_settle_the_decimal_mark(cells, options, expected):
    assert values(read(f"time;a\n{A};{cells[0]}\n{B};{cells[1]}\n", **options)) == {"a": expected}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"time;a\n{A};1,234\n{B};900\n", "1234 or 1.234.*row 2.*decimal mark"),
        (f"time;a\n{A};1.234\n{B};900\n", "decimal mark"),
        (f'time,a,b\n{A},1.234,"21,5"\n{B},900,"21,6"\n', "decimal mark"),
        (f"time,a,A\n{A},1,2\n", "Columns 2 .* and 3"),
        (f"time,a,b\n{A},1,2\ntime,b,a\n{B},2,1\n", "Row 3 starts a second table"),
        (f"time,room,co2\n{A},hall,500\n{B},study,900\n", "'hall' and 'study'"),
        (f"{A},1,2\n{B},3,4\n", "no header"),
        (f"time,a\n{A},21,5\n{B},21,6\n", "decimal comma"),
        (f"time,a\n{A},x\n", "row 2, column 'a': 'x'"),
        ("time,a\n", "no rows"),
        ("time,a\n18:00,1\n", "time cannot be read"),
        ("sensor,value\na,1\n", "no times"),
        ("year,month,day,a\n2026,3,14,1\n", "separate columns"),
        (CLEAN.replace("\n", ""), "--data-binary"),
        (" \n", "^This file is empty"),
        ("", "^This file is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (gzip.compress(CLEAN.encode())[:-9], "gzip"),
        (workbook(a=[["time", "x"]])[:900], "damaged"),
        (zipped({"space.json": "{}"}), "exported space"),
        (zipped({"a.csv": CLEAN}), "not an xlsx"),
    ],
    ids=lambda value: value if len(value) < 25 else "",
)
def test_a_refusal_names_its_cause(body, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(body)


def test_a_change_of_unit_is_kept_with_its_time():
    series = read(f"time,t (°F)\n{B},21.5 °C\n{A},70.7\n").readings["t"]
    assert series.units == ((ms(A), "°F"), (ms(B), "°C"))


def test_brackets_that_hold_no_unit_stay_in_the_name():
    assert set(read(f"time,Temp (hall),Temp (study)\n{A},1,2\n").readings) == {"temp_(hall)", "temp_(study)"}


def test_a_device_column_keeps_devices_apart():
    expected = {"hall_co2": [1], "study_co2": [2]}
    assert values(read(f"time,device,co2\n{A},hall,1\n{A},study,2\n")) == expected
    assert values(read(f"time,device,sensor,value\n{A},hall,co2,1\n{A},study,co2,2\n")) == expected


def test_sensor_names_that_look_like_numbers_stay_apart():
    assert values(read(f"time,sensor,value\n{A},007,1\n{A},7,2\n")) == {"007": [1], "7": [2]}


def test_a_replaced_reading_is_reported():
    upload = read(f"time,a\n{A},1\n{A},2\n{B},3\n{B},3\n")
    assert values(upload) == {"a": [2, 3]}
    assert [skip.count for skip in upload.skipped] == [1]


def test_the_option_names_an_unnamed_sensor():
    assert values(read(f"time,value\n{A},5\n", sensor="Hall CO2")) == {"hall_co2": [5]}
    assert "does not name its sensor" in read(f"time,value\n{A},5\n").notes[0]


def test_rows_without_times_are_vectors_or_take_the_default_time():
    vectors = read("a,b (ppm)\n1,2\n,4\n").vectors
    assert (vectors.names, vectors.units) == (("a", "b"), {"b": "ppm"})
    np.testing.assert_array_equal(vectors.rows, [[1, 2], [np.nan, 4]])
    assert times(read("a,b\n1,2\n", default_time=5), "a") == [5]


def form(files, **data):
    request = httpx.Request("POST", "http://localhost", files=files, data=data)
    return request.read(), request.headers["content-type"]


def test_the_files_of_a_form_are_merged():
    body, content_type = form([("f", ("a.csv", f"time,a\n{A},1")), ("f", ("b.gz", gzip.compress(CLEAN.encode())))])
    assert set(read(body, content_type=content_type).readings) == {"a", "küche", "motion"}
    with pytest.raises(InvalidInputError, match="cut short"):
        read(body[:-60], content_type=content_type)


def test_an_option_sent_as_a_form_field_is_not_ignored():
    body, content_type = form({"file": ("a.csv", CLEAN)}, timezone="Europe/Berlin")
    with pytest.raises(InvalidInputError, match=r"'timezone'.*URL"):
        read(body, content_type=content_type)


def test_sheets_of_two_rooms_are_not_mixed():
    first, second = (datetime.fromisoformat(text[:-1]) for text in (A, B))
    body = workbook(hall=[["time", "co2"], [first, 1], [second, 2]], study=[["time", "co2"], [first, 3], [second, 4]])
    with pytest.raises(InvalidInputError, match="different values for 'co2'"):
        read(body)


def test_one_value_is_read_with_its_unit():
    assert read_value("21.50 °C") == (21.5, "°C")
    assert read_value("True") == (1, None)
    assert np.isnan(read_value("None")[0])
    for text in ("warm", "1,234", "1e999", "12abc"):
        with pytest.raises(InvalidInputError, match=text):
            read_value(text)


@pytest.mark.parametrize(
    "row", ["2026-12-24,2026-12-27,false", "2026-12-24,,false", "2026-12-24 09:00,27 Dec 2026,false"]
)
def test_a_label_whose_end_is_a_date_alone_is_skipped(row):
    upload = read(f"start,end,occupied\n2026-12-20,2026-12-20 06:00,true\n{row}\n")
    assert upload.labels.ends.tolist() == [ms("2026-12-20T06:00Z")]
    assert [(skip.count, "add a time of day" in skip.reason) for skip in upload.skipped] == [(1, True)]


@pytest.mark.parametrize("sheet", ["start,end,occupied,Who\n{0},{0},true,us\n", "at,occupied,Note\n{0},true,dinner\n"])
def test_a_sheet_of_labels_may_have_a_column_of_remarks(sheet):
    upload = read(sheet.format("2026-12-20T18:00Z"))
    assert (upload.labels.starts.tolist(), upload.readings) == ([ms("2026-12-20T18:00Z")], {})
    assert "read as labels, without its column" in upload.notes[0]


def test_a_sensor_beside_one_time_and_occupied_is_still_a_sensor():
    assert values(read("at,occupied,co2\n2026-12-20T18:00Z,true,800\n")) == {"occupied": [1], "co2": [800]}


@pytest.mark.parametrize(
    "body",
    [
        f"time,room,co2\n{A},Hall,500\n{A},Study,900\n{B},hall,510\n{B},,7\n",
        f"time,area,sensor,value\n{A},Hall,co2,500\n{A},Study,co2,900\n{B},hall,co2,510\n{B},,co2,7\n",
    ],
)
def test_a_column_of_rooms_splits_the_upload(body):
    upload = read(body, by_room=True)
    rooms = {room: readings["co2"].values.tolist() for room, readings in upload.rooms.items()}
    assert (rooms, values(upload), upload.skipped) == ({"Hall": [500, 510], "Study": [900]}, {"co2": [7]}, [])
    with pytest.raises(InvalidInputError, match="'co2' is in both"):
        upload.as_one_space()


def test_rooms_that_share_no_sensor_can_be_one_space():
    upload = read(f"time,room,sensor,value\n{A},hall,a,1\n{A},study,b,2\n")
    assert (values(upload), upload.rooms) == ({"a": [1], "b": [2]}, {})


@pytest.mark.parametrize("body", [f"timestamp\n{B}\nsoon\n{A}\n", f'{{"at": ["{B}", "soon", "{A}"]}}'])
def test_a_table_of_times_alone_is_read_only_where_that_is_enough(body):
    upload = read(body, times_suffice=True)
    assert (upload.row_times.tolist(), upload.readings) == ([ms(B), NO_TIME, ms(A)], {})
    with pytest.raises(InvalidInputError, match="no usable reading"):
        read(body)


def test_words_are_states_of_a_sensor_but_a_column_of_remarks_is_none():
    rows = "".join(f"{ms(A) + row},{word},checked\n" for row, word in enumerate(["off", "small", "small", "small"]))
    assert values(read("time,radar,remarks\n" + rows)) == {"radar": [0, *[word_code("small")] * 3]}


@pytest.mark.parametrize(
    ("form", "last", "options", "expected"),
    [
        ("{},25", "1,234", {}, 1.234),
        ("{},25", "1.234", {}, 1234),
        ("{}.25", "1.234", {}, 1.234),
        ("{}.25", "1,234", {}, 1234),
        ("{}.25", "1.234", {"decimal": "comma"}, 1234),
        ("-{},25", "5-", {}, -5),
        ("{}", "1,234", {}, None),
        ("{},125", "1,234", {}, None),
    ],
)
def test_the_many_numbers_of_a_column_settle_its_decimal_mark(form, last, options, expected):
    cells = [*map(form.format, range(1, 200)), last]
    body = "time;a\n" + "".join(f"{1773511500 + row};{cell}\n" for row, cell in enumerate(cells))
    if expected is None:
        with pytest.raises(InvalidInputError, match="decimal mark"):
            read(body, **options)
    else:
        assert values(read(body, **options))["a"] == [*(float(x.replace(",", ".")) for x in cells[:-1]), expected]
