"""Whatever the body, the answer is an Upload that can be stored, or an error meant for its sender."""

import io
import json
import os
import random
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from occupancy.errors import OccupancyError
from occupancy.readings import iso_time
from tests.formats.reading import read, workbook

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1000"))
PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text()
SAMPLES = [
    *(text.encode() for text in re.findall(r"```(?:csv|json|text)\n(.*?)```", PAGE, re.DOTALL)),
    b"start,end,occupied,count\n2026-10-25 02:30,2026-10-25 02:40,true,2\n",
    b"at,occupied,probability,cluster_probability,level\n14 Mar 2026 1:00 pm,true,0.5,1,low\n",
    b"Date,ISO,tz,id,room,a\n14. M\xc3\xa4rz 2026 19:00,2026-03-14T18:00Z,+01:00,1,hall,on\n" * 2,
    b"a,b (W)\n1,2\n3,4 kW\n",
    b"id,when,value\n" + b"a,03/04/26 23:00,1\n" * 20,
    b'--x\r\nContent-Disposition: form-data; name="f"; filename="a"\r\n\r\na,b\n1,2\r\n--x--\r\n',
]
PIECES = [
    *(bytes([byte]) for byte in b"\0\n\r\t\",;|'-:.[]{}#=\xff\xc3 09"),
    *b"null 1e999 -1e308 nan time value sensor unit date 0001-01-01 9999-12-31T23:59:59-14:00 \\ud800 \xc2\xb2".split(),
    b"9" * 400,
]
FOUND = [
    b'{"a": 1}\n\xc3\n',
]
OPTIONS = [
    {},
    {"timezone": "Europe/Berlin", "latest": 2 * 10**12},
    {"default_time": 10**12, "sensor": "s", "decimal": ",", "date_order": "ymd", "timezone": "Pacific/Apia"},
]
WORDS = "time entity_id state attributes history name data datapoints topic payload linkquality contact sensor value"
WORDS += " unit readings columns last_changed a.b climate.x zigbee2mqtt/x 2026-03-14T18:00:00Z on 0 start device"
words = st.sampled_from(WORDS.split())
documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
    max_leaves=12,
)


def check(body, options):
    try:
        upload = read(body, **options)
    except OccupancyError as error:
        str(error).encode()
        return
    assert upload.readings or upload.vectors is not None or len(upload.labels)
    assert "\0" not in "".join([*upload.notes, *(skip.example for skip in upload.skipped)]).encode().decode()
    for name, series in upload.readings.items():
        assert 0 < len(name) <= 255
        assert (name + (series.unit or "") + (series.device_class or "")).isprintable()
        assert len(series.times) == len(series.values) > 0
        assert (np.diff(series.times) > 0).all()
        assert not np.isinf(series.values).any()
        assert iso_time(int(series.times[0])) >= "1969"
        assert iso_time(int(series.times[-1]))


def check_any(body, options):
    check(body, options | ({"content_type": "multipart/form-data; boundary=x"} if body.startswith(b"--") else {}))


def damaged(body, rng):
    for _ in range(rng.randint(1, 4)):
        at, source = rng.randrange(len(body) + 1), rng.choice(SAMPLES)
        start = rng.randrange(len(source))
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), source[start : start + 30]])
        body = body[:at] + piece + body[at + rng.choice([0, 0, 1, 5, 25]) :]
    return body


def test_damaged_text():
    rng = random.Random(0)
    for _ in range(ROUNDS):
        check_any(damaged(rng.choice(SAMPLES), rng), rng.choice(OPTIONS))


@pytest.mark.parametrize("body", FOUND)
def test_what_fuzzing_found(body):
    for options in OPTIONS:
        check_any(body, options)


def test_damaged_workbooks():
    rng = random.Random(0)
    body = workbook(a=[["time", "a"], [np.datetime64("2026-03-14T18:00").item(), 1.5], ["x", True]])
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for _ in range(ROUNDS // 150):
        stream, chosen = io.BytesIO(), rng.choice([*parts, *["xl/worksheets/sheet1.xml"] * 9])
        with zipfile.ZipFile(stream, "w") as archive:
            for name, part in parts.items():
                archive.writestr(name, damaged(part, rng) if name == chosen else part)
        check(stream.getvalue(), {})
        check(damaged(body, rng), {})


@settings(
    max_examples=ROUNDS // 5, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.binary(max_size=60) | documents.map(json.dumps), st.sampled_from(OPTIONS))
def test_any_bytes_and_any_json(body, options):
    check(body, options)
