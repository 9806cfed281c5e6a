import re
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from occupancy.api import gate
from occupancy.spaces.ingest import uploads

PUBLIC = {"/health", "/ready"}


def test_every_route_but_the_probes_needs_the_key(api):
    paths = api.get("/openapi.json").json()["paths"]
    api.headers.pop("authorization")
    for path, methods in paths.items():
        for method in methods:
            answer = api.request(method, re.sub(r"\{\w+\}", "1", path))
            assert answer.status_code == (200 if path in PUBLIC else 401), (method, path)


@pytest.mark.parametrize("header", ["Bearer", "Bearer ", "Bearer wrong", "Basic a2V5"])
def test_a_wrong_key_is_refused(api, header):
    answer = api.get("/spaces", headers={"Authorization": header})
    assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")


def test_the_api_reference_loads_nothing_from_elsewhere(api):
    api.headers.pop("authorization")
    addresses = re.findall(r'(?:src|href)="([^"]+)"', api.get("/docs").text)
    assert len(addresses) >= 2
    assert all("//" not in address and api.get(address).status_code == 200 for address in addresses)


@pytest.mark.parametrize("path", ["/fit", "/readings", "/predict"])
@pytest.mark.parametrize("declared", [True, False])
def test_a_body_past_the_limit_is_refused(api, monkeypatch, path, declared):
    monkeypatch.setattr(gate, "MAX_BODY_BYTES", 2**20)
    body = b"x" * (2**20 + 1)
    answer = api.post(path, content=body if declared else iter([body]))
    assert (answer.status_code, answer.headers["content-type"]) == (413, "application/problem+json")
    assert "1 MiB" in answer.json()["detail"]


@pytest.mark.both_databases
@pytest.mark.parametrize("name", ["Küche & Bad", "up/models", "100%2F", "a+b?c#d", "<b>'; --"])
def test_any_text_names_a_space(api, name):
    api.post("/readings", params={"space": name}, json={"co2": 500})
    assert api.get(f"/spaces/{quote(name, safe='')}").json()["name"] == name
    assert api.get(f"/spaces/{quote(name, safe='')}/models").json() == {"models": []}


def test_an_unknown_route_is_a_problem_document_too(api):
    answer = api.get("/nothing")
    assert (answer.status_code, answer.headers["content-type"]) == (404, "application/problem+json")


def test_a_caller_without_a_key_cannot_have_a_large_body_parsed(api):
    api.headers.pop("authorization")
    answer = api.post("/session", json={"key": "wrong", "more": [0] * 2**16})
    assert answer.status_code == 413
    assert "64 KiB" in answer.json()["detail"]


def test_large_bodies_that_arrive_together_share_the_limit(api, monkeypatch):
    monkeypatch.setattr(gate, "MAX_BODY_BYTES", 3 * 2**20)
    large, parsing, release = b'{"co2": 500}'.ljust(2**21), threading.Event(), threading.Event()
    read_history = uploads.read_history

    def slowly(*arguments):
        parsing.set()
        release.wait()
        return read_history(*arguments)

    monkeypatch.setattr(uploads, "read_history", slowly)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(api.post, "/fit", content=large)
        parsing.wait()
        statuses = [api.post("/readings", content=body).status_code for body in (large, large.strip())]
        release.set()
    assert (first.result().status_code, *statuses) == (202, 429, 200)
    assert api.post("/readings", content=large).status_code == 200


def test_json_is_read_whatever_type_curl_gives_it(api):
    as_curl = {"Content-Type": "application/x-www-form-urlencoded"}
    api.post("/readings", json={"co2": 500})
    assert api.post("/keys", content='{"name": "hub"}', headers=as_curl).status_code == 201
    changed = api.patch("/spaces/default", content='{"timezone": "Europe/Berlin"}', headers=as_curl)
    assert changed.json()["timezone"] == "Europe/Berlin"


@pytest.mark.parametrize(
    ("method", "path", "option"),
    [
        ("DELETE", "/spaces/default/sensors/co2?end=2020-01-01", "end"),
        ("DELETE", "/spaces/default?sensor=motion", "sensor"),
        ("POST", "/labels?spce=office", "spce"),
    ],
)
def test_a_change_is_not_made_without_an_option_that_was_meant_to_narrow_it(api, method, path, option):
    api.post("/readings", json={"co2": 500})
    answer = api.request(method, path, json={"occupied": True})
    assert (answer.status_code, answer.json()["detail"].partition(":")[0]) == (422, option)
    assert api.get("/spaces/default").json()["readings"] == 1


def test_a_wrong_path_or_method_is_told_the_way(api):
    assert "/docs" in api.get("/prediction").json()["detail"]
    assert "POST" in api.get("/fit").json()["detail"]


@pytest.mark.parametrize(
    ("method", "path", "body", "fields"),
    [
        ("PATCH", "/spaces/default", {"retention_days": -1, "colour": "red"}, {"retention_days", "colour"}),
        ("POST", "/keys", {}, {"name"}),
        ("POST", "/readings?date_order=upwards", {"co2": 500}, {"date_order"}),
    ],
)
def test_a_refusal_names_each_wrong_field_for_programs(api, method, path, body, fields):
    api.post("/readings", json={"co2": 500})
    errors = api.request(method, path, json=body).json()["errors"]
    assert {error["field"] for error in errors} == fields
    assert all(error["message"].endswith(".") for error in errors)


@pytest.mark.parametrize(("role", "status"), [("read-only", 403), ("hub", 403), ("admin", 200)])
def test_only_an_admin_exports_a_space(api, role, status):
    api.post("/readings", json={"co2": 500})
    key = api.post("/keys", json={"name": "other", "role": role}).json()["key"]
    assert api.get("/spaces/default/export", headers={"Authorization": f"Bearer {key}"}).status_code == status
