"""Clients that are silent, slow or too many, against a real server whose limits of time are shortened."""

import select
import socket
import sys
from contextlib import ExitStack, suppress

import pytest

from occupancy.server.connections import MAX_CONNECTIONS, MAX_HEADER_BYTES
from tests.support.processes import KEY, Server
from tests.support.waiting import eventually

_IMPATIENT = """
from occupancy.api import gate
from occupancy.cli.main import main
from occupancy.server import connections, serve

connections.FIRST_REQUEST_SECONDS = connections.KEEP_ALIVE_SECONDS = connections.STALLED_READER_SECONDS = 1
gate.STALLED_BODY_SECONDS, gate.MAX_BODY_BYTES = 1, 3 * 2**20
main()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("usual"), "--no-worker") as server:
        yield server


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("impatient"), "--no-worker")
    server.command[:3] = [sys.executable, "-c", _IMPATIENT]
    server.http.headers["Connection"] = "close"
    with server:
        yield server


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def connect(server, sent=b""):
            line = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
            line.sendall(sent)
            return line

        yield connect


def head(request, *headers):
    return "\r\n".join((f"{request} HTTP/1.1", "Host: test", f"Authorization: Bearer {KEY}", *headers, "", "")).encode()


def read_to_end(line):
    heard = b""
    with suppress(ConnectionError):
        while piece := line.recv(2**16):
            heard += piece
    return heard


def drip(line):
    """Send a byte at a time until the server answers or closes."""
    watch = select.poll()
    watch.register(line, select.POLLIN)
    with suppress(ConnectionError):
        eventually(lambda: watch.poll(0) or not line.send(b" "))


def test_headers_are_taken_up_to_the_limit(server, connect):
    room = MAX_HEADER_BYTES - len(head("GET /health", "Connection: close", "Cookie: "))
    fits, too_long = (head("GET /health", "Connection: close", "Cookie: " + "x" * size) for size in (room, room + 1))
    assert b"200 OK" in read_to_end(connect(server, fits))
    assert b"over 64 KiB" in read_to_end(connect(server, too_long))


def test_the_limit_on_headers_is_for_each_request_and_not_for_bodies(server):
    for _ in range(3):
        body = b'{"co2": 500}'.ljust(4 * MAX_HEADER_BYTES)
        assert server.http.post("/readings", content=body, headers={"Cookie": "x" * 50_000}).status_code == 200


@pytest.mark.parametrize("sent", [b"", b"POST /session HTTP/1.1\r\nHost: test\r\nContent-Length: 9\r\n\r\n"])
def test_silent_connections_keep_nobody_out_and_end_no_stream(server, connect, sent):
    stream = connect(server, head("GET /events"))
    assert b"200 OK" in stream.recv(1000)
    silent = [connect(server, sent) for _ in range(MAX_CONNECTIONS + 20)]
    with server.new_client() as http:
        assert http.post(f"/readings?space=hall{len(sent)}", json={"motion": "on"}).status_code == 200
    assert read_to_end(silent[0]) == b""
    while b"hall%d" % len(sent) not in (piece := stream.recv(2**16)):
        assert piece


def test_clients_that_never_finish_a_request_are_dropped_but_a_stream_stays(impatient, connect):
    stream = connect(impatient, head("GET /events"))
    silent = connect(impatient)
    second_request = connect(impatient, head("GET /health"))
    assert b"200 OK" in second_request.recv(1000)
    second_request.sendall(b"GET /health HTTP/1.1\r\nCookie:")
    dripping = connect(impatient, b"GET /health HTTP/1.1\r\nCookie:")
    drip(dripping)
    assert not any(b"HTTP" in read_to_end(line) for line in (silent, second_request, dripping))
    impatient.http.post("/readings?space=hall", json={"motion": "on"})
    while b"hall" not in (piece := stream.recv(2**16)):
        assert piece


@pytest.mark.parametrize("drips", [False, True])
def test_a_stalled_upload_gives_up_its_room(impatient, connect, drips):
    large = b'{"co2": 500}'.ljust(2**21)
    upload = connect(impatient, head("POST /readings", f"Content-Length: {3 * 2**20}") + large)
    if drips:
        drip(upload)
    assert b"408 Request Timeout" in upload.recv(1000)
    assert impatient.http.post("/readings", content=large).status_code == 200


def test_a_client_that_stops_reading_is_dropped(impatient, connect):
    requests = 20  # of a megabyte each, which is more than the sockets hold
    reader = connect(impatient, head("GET /docs/assets/swagger-ui-bundle.js") * requests)
    assert b"200 OK" in reader.recv(100)
    with pytest.raises(ConnectionError):
        eventually(lambda: not reader.send(b"\r\n"))
