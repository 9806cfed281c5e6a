import gzip
import io
import json
import tracemalloc
import zipfile

import pytest

from occupancy.errors import TooLargeError
from occupancy.formats import MAX_SENSORS, envelope, table_reader
from occupancy.formats.limits import MIB
from tests.formats.reading import read, values, workbook

AT = "2026-03-14T18:00:00Z"


def peak_memory(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def with_sheet(rows):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(a=[]))) as source, zipfile.ZipFile(stream, "w") as archive:
        for name in source.namelist():
            sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            archive.writestr(name, sheet if name.endswith("sheet1.xml") else source.read(name))
    return stream.getvalue()


def test_gzip_past_the_limit_is_refused_without_being_kept(monkeypatch):
    monkeypatch.setattr(envelope, "MAX_UNPACKED_BYTES", 200 * MIB)
    body = gzip.compress(b" " * (MIB - 1) + b"\n") * 300

    def refuse():
        with pytest.raises(TooLargeError, match="unpacked"):
            read(body)

    assert peak_memory(refuse) < 70 * MIB


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("time,sensor,value\n" + "".join(f"{AT},s{n},1\n" for n in range(MAX_SENSORS + 1)), "sensors"),
        ("time" + "".join(f",s{n}" for n in range(5000)) + f"\n{AT}" + ",1" * 5000, "columns"),
        (json.dumps({f"s{n}": 1 for n in range(5000)}), "columns"),
        (json.dumps({f"s{n}": 1 for n in range(MAX_SENSORS + 1)}), "sensors"),
        ("a," * MIB, "one line"),
        (f"time,a\n{AT},1\n{AT}," + "1" * (MIB + 1) + f"\n{AT},1\n", "one line"),
        ('{"a": 1}\n{"a": "' + "1" * 2 * MIB + '"}\n', "one line"),
        ("[" * 100_000, "nested"),
        ('{"a":' * 40 + "1" + "}" * 40, "nested"),
        ('{"history":' * 1000 + "1" + "}" * 1000, "nested"),
        ("[" + "[]," * 5_000_000 + "[]]", "memory"),
        (with_sheet('<row r="1"><c r="A1"><v>1</v></c></row><row><c r="ZZ1048576"><v>1</v></c></row>'), "cells"),
        (with_sheet("<row>" + "<c><v>1</v></c>" * 900 + "</row><row r = '999999'><c><v>1</v></c></row>"), "cells"),
        (with_sheet('<row><c r="A1"><v>1</v></c><c t="n" r="XFD1"><v>1</v></c></row>'), "columns"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_body_past_a_limit_is_refused(body, cause):
    with pytest.raises(TooLargeError, match=cause):
        read(body)


@pytest.mark.parametrize(
    "body",
    ["a,b\n" + "1,2\n" * 11, json.dumps([{"a": 1}] * 11), workbook(a=[["a"], *[[1]] * 11])],
    ids=["csv", "json", "xlsx"],
)
def test_the_limit_on_rows_holds_in_each_format(monkeypatch, body):
    monkeypatch.setattr(table_reader, "MAX_ROWS", 10)
    with pytest.raises(TooLargeError, match="10 rows"):
        read(body)


def test_formatted_but_empty_cells_far_away_do_not_count():
    header = '<row r="1"><c r="A1" t="inlineStr"><is><t>a</t></is></c></row><row r="2"><c r="A2"><v>1</v></c></row>'
    upload = read(with_sheet(header + '<row r="1048576"><c r="XFD1048576" s="0"/></row>'))
    assert upload.vectors.rows.tolist() == [[1]]


def test_a_sparse_file_that_spans_decades_costs_what_its_rows_cost():
    body = "time,a\n1990-01-01 00:00,1\n2026-01-01 00:00,2\n"
    assert values(read(body, timezone="Europe/Berlin")) == {"a": [1, 2]}
    assert peak_memory(lambda: read(body, timezone="Europe/Berlin")) < MIB
