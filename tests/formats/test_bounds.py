"""The real service, under the system's caps, is sent bodies that unpack to far more than they are."""

import gzip
import io
import json
import os
import socket
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import csv

from occupancy.formats.limits import MIB
from occupancy.readings import DAY, MINUTE, iso_time, now
from tests.formats.reading import workbook, zipped
from tests.support.processes import KEY, Server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory and time are read from Linux's /proc")
MOST_MEMORY, MOST_SECONDS = 400 * MIB, 10


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    import resource

    with Server(tmp_path_factory.mktemp("bounds"), "--no-worker") as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (1536 * MIB,) * 2)  # with the stacks of its threads
        resource.prlimit(server.process.pid, resource.RLIMIT_CPU, (300, 300))
        yield server


@contextmanager
def bounded(server, seconds=MOST_SECONDS):
    folder = Path(f"/proc/{server.process.pid}")

    def spent():
        return sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15])) / os.sysconf("SC_CLK_TCK")

    before = spent()
    (folder / "clear_refs").write_text("5")  # forgets the earlier peak
    yield
    peak = int((folder / "status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    print(f"{peak / MIB:.0f} MiB, {spent() - before:.1f} s")
    assert peak < MOST_MEMORY
    assert spent() - before < seconds


def repeated(start, block, times):
    return gzip.compress(start) + gzip.compress(block, 6) * times


def one_long_shared_text():
    with zipfile.ZipFile(io.BytesIO(workbook(a=[["a"]]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    rows = '<row><c t="s"><v>0</v></c></row>' * 150_000
    sheet, texts = f"<worksheet><sheetData>{rows}</sheetData></worksheet>", f"<sst><si><t>{'x' * 32_000}</t></si></sst>"
    return zipped(parts | {"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": texts})


def wide(cell, rows):
    header = "time," + ",".join(f"s{column}" for column in range(999)) + "\n"
    return repeated(header.encode(), (b"1773511500" + cell * 999 + b"\n") * 1000, rows // 1000)


def manifest(item, count):
    return zipped({"space.json": '{"format":"occupancy-space","format_version":1,"labels":[' + item * count + "{}]}"})


FIT, IMPORT = "/fit?space=bounds&dry_run=true", "/spaces/bounds/import"
BODIES = {
    "a shared text in every cell": ("/predict?space=known", one_long_shared_text, 413),
    "one key a line, of 1,000": (
        FIT,
        lambda: gzip.compress("".join(f'{{"s{row % 1000}": 1}}\n' for row in range(20_000)).encode()),
        413,
    ),
    "119 million cells": (FIT, lambda: wide(b",1", 119_000), 413),
    "900 million empty cells": (FIT, lambda: wide(b",", 900_000), 413),
    "short rows under a wide header": (FIT, lambda: wide(b"", 9_000_000), 413),
    "uneven rows": (FIT, lambda: repeated(b"time,a,b\n", b'1773511500,1\n"\n1,2,3,4\n' * 40_000, 30), 413),
    "empty records": (FIT, lambda: repeated(b'{"a": [', b"{}," * 300_000, 300), 413),
    "a huge manifest": (IMPORT, lambda: manifest("{},", 20_000_000), 413),
    "a manifest full of mistakes": (IMPORT, lambda: manifest("{},", 600_000), 422),
}


@pytest.mark.parametrize("case", BODIES)
def test_a_small_body_that_unpacks_to_much(server, case):
    path, make, status = BODIES[case]
    body = make()
    server.http.post("/readings?space=known", json={"co2": 612})
    with bounded(server):
        answer = server.http.post(path, content=body)
    assert answer.status_code == status, answer.text[:300]


def test_several_at_once_share_one_budget(server):
    body = repeated(b"a\n", b"1\n" * 100_000, 199)

    def post(_):
        with server.new_client() as client:
            return client.post(FIT, content=body).status_code

    with bounded(server), ThreadPoolExecutor(4) as pool:
        assert list(pool.map(post, range(4))) == [413] * 4


def test_a_year_from_30_sensors_goes_in_and_40_clients_can_stall_on_its_download(server):
    random, rows = np.random.default_rng(0), 365 * DAY // MINUTE
    columns = {"time": pa.array((now() // 1000 - 60 * np.arange(rows)[::-1]).astype("datetime64[s]"))}
    columns |= {f"power_{sensor}": random.integers(0, 9999, rows) / 10 for sensor in range(30)}
    csv.write_csv(pa.table(columns), body := io.BytesIO())
    body.seek(0)
    with bounded(server, seconds=60):
        answer = server.http.post("/fit?space=year", content=body)
    assert answer.json()["upload"]["stored"] == 30 * rows

    path = f"/spaces/year/readings.csv?start={iso_time(now() - 100 * DAY)}"
    request = f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {KEY}\r\n\r\n"
    with bounded(server, seconds=60), ExitStack() as stalled:
        for _ in range(40):
            client = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=120))
            client.sendall(request.encode())
            with client.makefile("rb") as download:
                assert download.read(1000).startswith(b"HTTP/1.1 200")
        assert server.http.post("/readings?space=known", content=json.dumps({"co2": 640})).is_success
