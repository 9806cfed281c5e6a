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
from occupancy.readings import DAY, HOUR, MINUTE, Series, iso_time, now
from occupancy.spaces.teaching import MAX_LABELS
from tests.formats.reading import workbook, zipped
from tests.releases.stored import RELEASES
from tests.support.processes import KEY, Server
from tests.support.rooms import as_csv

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


def manifest(key, item, count):
    return zipped({"space.json": f'{{"format":"occupancy-space","format_version":1,"{key}":[{item * count}{{}}]}}'})


def first_release_export(vectors=(), shape=None, level=1, **contents):
    """The export on record, with more in it. vectors: blocks of bytes. level: of compression, as exports have it."""
    with zipfile.ZipFile(RELEASES / "0.1.0" / "export.zip") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(parts["space.json"]) | contents
    if shape:
        document["vectors"] = {
            "names": [x["name"] for x in document["sensors"][: shape[1]]],
            "units": {},
            "rows": shape[0],
        }
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=level) as archive:
        for name, content in (parts | {"space.json": json.dumps(document)}).items():
            archive.writestr(name, content)
        with archive.open("vectors", "w") as entry:
            entry.writelines(vectors)
    return file.getvalue()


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
    "20 million labels": (IMPORT, lambda: manifest("labels", "{},", 20_000_000), 413),
    "20 million sensors": (IMPORT, lambda: manifest("sensors", "{},", 20_000_000), 413),
    "rooms full of labels": (IMPORT, lambda: manifest("rooms", '{"labels":[' + "{}," * 199_999 + "{}]},", 50), 413),
    "a manifest of white space": (IMPORT, lambda: manifest("labels", " ", 100_000_000), 413),
    "a manifest full of mistakes": (IMPORT, lambda: manifest("sensors", "{},", 600_000), 422),
    "300 MiB of zeros as vectors": (
        IMPORT,
        lambda: first_release_export([bytes(MIB)] * 300, (300 * MIB // 8, 1), level=6),
        413,
    ),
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

    with bounded(server, seconds=60), stalled_downloads(server, "/spaces/year/readings.csv"):
        assert server.http.post("/readings?space=known", content=json.dumps({"co2": 640})).is_success


def test_40_clients_can_stall_on_predictions(server):
    server.http.post("/spaces/answers/import", content=first_release_export()).raise_for_status()
    times = now() - MINUTE * np.arange(30 * DAY // MINUTE)
    readings = {
        name: Series.of(times - shift, times // HOUR % 2) for shift, name in enumerate(["motion", "co2", "illuminance"])
    }
    server.http.post("/readings?space=answers", content=as_csv(readings)).raise_for_status()
    with bounded(server, seconds=120), stalled_downloads(server, "/spaces/answers/predictions.csv"):
        assert server.http.post("/readings?space=known", content=json.dumps({"co2": 640})).is_success


@contextmanager
def stalled_downloads(server, path):
    path += f"?start={iso_time(now() - 100 * DAY)}"
    request = f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {KEY}\r\n\r\n"
    with ExitStack() as stalled:
        for _ in range(40):
            client = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=120))
            client.sendall(request.encode())
            with client.makefile("rb") as download:
                assert download.read(1000).startswith(b"HTTP/1.1 200")
        yield


def test_the_most_labels_go_in_and_out_and_in_again(server):
    label = {"occupied": True, "people": 2.0, "created_at": now()}
    moments = range(now() - MAX_LABELS * MINUTE, now(), MINUTE)[:MAX_LABELS]
    body = first_release_export(labels=[{"start_at": at, "end_at": at} | label for at in moments])
    with bounded(server, seconds=60):
        server.http.post("/spaces/labelled/import", content=body).raise_for_status()
        body = server.http.get("/spaces/labelled/export").content
        server.http.post("/spaces/relabelled/import", content=body).raise_for_status()
    assert server.http.get("/spaces/relabelled/labels.csv").text.count("true,2") == MAX_LABELS


def test_more_vectors_go_in_than_memory_holds(server):
    """All zeros, which pack as tightly as an export can."""
    body = first_release_export([bytes(MIB)] * 416, (13 * MIB, 4))
    with bounded(server, seconds=60):
        answer = server.http.post("/spaces/vectors/import", content=body)
    assert answer.json()["readings"] == 13 * MIB + 8372
