"""Each way to connect, against a service that is no app."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.integration.installation import (
    ENTRIES,
    FLOWS,
    answer,
    ask,
    becomes,
    connected,
    devices,
    entries,
    flows,
    new_key,
    start_flow,
)
from tests.support.processes import KEY, Server
from tests.support.waiting import eventually, free_port

pytestmark = pytest.mark.xdist_group("home-assistant-os")

SHED = "select.occupancy_shed_preference"


def advertise(core, server, port=None, **properties):
    """Nothing listens on the first address."""
    properties = properties or {"id": server.http.get("/entities").json()["service_id"]}
    addresses = ["127.0.0.3", "127.0.0.1"]
    return ask(core, "rigging.advertise", addresses=addresses, port=port or server.port, properties=properties)


def test_each_mistake_is_named_and_can_be_put_right_in_the_same_form(core, server):
    flow = start_flow(core)
    mistakes = [
        ("invalid_url", "ftp://127.0.0.1", KEY),
        ("invalid_url", "127.0.0.1:port", KEY),
        ("invalid_url", "http://", KEY),
        ("invalid_url", f"http://me:secret@127.0.0.1:{server.port}", KEY),
        ("cannot_connect", f"127.0.0.1:{free_port()}", KEY),
        ("cannot_connect", f"https://127.0.0.1:{server.port}", KEY),
        ("not_the_service", core.url, KEY),
        ("not_the_service", f"{server.url}/elsewhere", KEY),
        ("invalid_auth", server.url, "wrong"),
        ("invalid_auth", server.url, "two\nlines"),
        ("read_only_key", server.url, new_key(server, "read-only")[1]),
    ]
    for error, url, key in mistakes:
        assert answer(core, flow, url=url, api_key=key)["errors"] == {"base": error}, url

    entry = answer(core, flow, url=f" 127.0.0.1:{server.port}/#/spaces/Shed ", api_key=f"{KEY}\n")["result"]
    becomes(core, SHED, "balanced")
    assert devices(core)["Shed occupancy"]["configuration_url"] == f"{server.url}/#/spaces/Shed"
    assert answer(core, start_flow(core), url=server.url, api_key=KEY)["reason"] == "already_configured"

    core.request("DELETE", f"{ENTRIES}/{entry['entry_id']}")
    assert core.get(SHED) is None
    assert "Shed occupancy" not in devices(core)


def test_a_bare_host_name_means_the_services_usual_port(core):
    try:
        listener = HTTPServer(("127.0.0.8", 8000), BaseHTTPRequestHandler)
    except OSError:
        pytest.skip("Port 8000 is in use")
    with listener:
        threading.Thread(target=listener.handle_request, daemon=True).start()
        flow = answer(core, start_flow(core), url="127.0.0.8", api_key=KEY)
    assert flow["description_placeholders"]["detail"] == "HTTP 501"
    core.request("DELETE", f"{FLOWS}/{flow['flow_id']}")


def test_a_service_that_advertises_itself_needs_only_a_key(core, server):
    assert advertise(core, server, other="record")["reason"] == "not_found"
    assert advertise(core, server, port=free_port())["reason"] == "not_found"
    flow = advertise(core, server)
    assert flow["description_placeholders"]["url"] == server.url
    assert advertise(core, server)["reason"] == "already_in_progress"
    entry = answer(core, flow, api_key=KEY)["result"]
    becomes(core, SHED, "balanced")
    core.request("DELETE", f"{ENTRIES}/{entry['entry_id']}")


def test_a_revoked_key_asks_for_another(core, server):
    with connected(core, server) as (entry_id, key_name):
        becomes(core, SHED, "balanced")
        server.http.delete(f"/keys/{key_name}").raise_for_status()
        [flow] = eventually(lambda: flows(core, "reauth"))
        assert core.state(SHED) == "unavailable"

        core.request("DELETE", f"{FLOWS}/{flow['flow_id']}")
        core.request("POST", f"{ENTRIES}/{entry_id}/reload")
        [flow] = eventually(lambda: flows(core, "reauth"))
        assert answer(core, flow, api_key="wrong")["errors"] == {"base": "invalid_auth"}
        assert answer(core, flow, api_key=KEY)["reason"] == "reauth_successful"
        becomes(core, SHED, "balanced")


def test_an_entry_follows_its_own_service_to_a_new_address_and_no_other(core, server, tmp_path):
    def address():
        return devices(core)["Loft occupancy"]["configuration_url"].partition("/#")[0]

    loft = "select.occupancy_loft_preference"
    first, second = Server(tmp_path, "--no-worker"), Server(tmp_path, "--no-worker")
    with first:
        first.http.post("/readings?space=Loft", json={"motion": 1}).raise_for_status()
        with connected(core, first) as (entry_id, _), second:
            flow = start_flow(core, entry_id=entry_id)
            assert answer(core, flow, url=server.url, api_key=KEY)["errors"] == {"base": "wrong_service"}
            assert answer(core, flow, url=second.url)["reason"] == "reconfigure_successful"
            eventually(lambda: address() == second.url and entries(core)[entry_id]["state"] == "loaded")

            assert advertise(core, first)["reason"] == "already_configured"
            assert (address(), entries(core)[entry_id]["state"]) == (second.url, "loaded")
            second.kill()
            becomes(core, loft, "unavailable")
            assert advertise(core, first)["reason"] == "already_configured"
            becomes(core, loft, "balanced")
            assert address() == first.url

            first.kill()
            becomes(core, loft, "unavailable")
            report = core.request("GET", f"diagnostics/config_entry/{entry_id}")["data"]
            assert (report["connected"], report["spaces"]) == (False, "cannot_connect")
        assert entry_id not in entries(core)


def test_an_app_that_is_installed_afresh_takes_the_place_of_the_old_one(core, tmp_path):
    def accept():
        app.http.post("/readings?space=Shed", json={"motion": 1}).raise_for_status()
        identity = app.http.get("/entities").json()["service_id"]
        flow = ask(core, "rigging.announce", service_id=identity, host="127.0.0.1", port=app.port, api_key=KEY)
        return answer(core, flow)["result"]["entry_id"]

    with Server(tmp_path, "--no-worker") as app:
        old = accept()
        becomes(core, SHED, "balanced")
        app.kill()
        for path in tmp_path.glob("occupancy.db*"):
            path.unlink()
        app.start()
        core.request("POST", f"{ENTRIES}/{old}/reload")
        assert entries(core)[old]["error_reason_translation_key"] == "wrong_service"
        assert core.state(SHED) == "unavailable"

        new = accept()
        becomes(core, SHED, "balanced")
        assert old not in entries(core)
        core.request("DELETE", f"{ENTRIES}/{new}")
