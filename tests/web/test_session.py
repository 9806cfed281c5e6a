"""The sign-in cookie, over HTTP."""

import pytest
from sqlalchemy import select

from occupancy.readings import DAY, HOUR, now
from occupancy.store.tables import sign_ins
from occupancy.web.identity import COOKIE
from occupancy.web.tokens import sign_in_link
from tests.support.processes import KEY

READING = {"url": "/readings?space=hall", "json": {"motion": "on"}}


@pytest.fixture
def guest(api):
    del api.headers["Authorization"]
    return api


def sign_in(client, key=KEY):
    return {"X-CSRF-Token": client.post("/session", json={"key": key}).raise_for_status().json()["csrf_token"]}


def new_link(service):
    return {"token": sign_in_link(service.database, "", KEY).rpartition("/")[2]}


def test_only_the_page_is_public_and_it_has_a_strict_policy(guest):
    for path in ("/", "/static/js/main.js"):
        policy = guest.get(path).raise_for_status().headers["content-security-policy"]
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'self'"} <= set(policy.split("; "))
        assert "unsafe" not in policy
    assert guest.get("/static/%2e%2e/session.py").status_code == 404
    assert {guest.get(path).status_code for path in ("/spaces", "/spaces/a/timeline", "/events")} == {401}


def test_a_change_needs_this_sign_ins_csrf_token(guest):
    earlier, present = sign_in(guest), sign_in(guest)
    assert guest.get("/spaces").status_code == 200
    assert guest.post(**READING).status_code == 403
    assert guest.post(**READING, headers=earlier).status_code == 403
    assert guest.delete("/session").status_code == 403
    assert guest.get("/spaces").json()["spaces"] == []
    assert guest.post(**READING, headers=present).status_code == 200


def test_a_form_cannot_sign_a_browser_in(guest):
    answer = guest.post("/session", content=f'{{"key": "{KEY}"}}', headers={"Content-Type": "text/plain"})
    assert answer.is_client_error
    assert not guest.cookies


@pytest.mark.parametrize(("role", "statuses"), [("read-only", [200, 403, 403]), ("hub", [200, 200, 403])])
def test_a_cookie_has_its_keys_rights(api, role, statuses):
    key = api.post("/keys", json={"name": "tablet", "role": role}).json()["key"]
    del api.headers["Authorization"]
    api.headers.update(sign_in(api, key))
    answers = [api.get("/spaces"), api.post(**READING), api.delete("/spaces/hall")]
    assert [answer.status_code for answer in answers] == statuses


def test_a_wrong_key_is_not_saved_by_a_cookie(guest):
    sign_in(guest)
    assert guest.get("/spaces", headers={"Authorization": "Bearer wrong"}).status_code == 401


@pytest.mark.both_databases
def test_signing_out_ends_a_copy_of_the_cookie_too(guest, service):
    token = sign_in(guest)
    cookie = guest.cookies[COOKIE]
    with service.database.read() as connection:
        [stored] = connection.execute(select(sign_ins)).all()
    assert cookie not in stored
    guest.delete("/session", headers=token).raise_for_status()
    assert guest.get("/spaces", headers={"Cookie": f"{COOKIE}={cookie}"}).status_code == 401


def test_the_cookie_is_secure_behind_tls(guest):
    def flags(origin):
        return guest.post("/session", json={"key": KEY}, headers={"Origin": origin}).headers["set-cookie"].split("; ")

    assert "Secure" not in flags("http://testserver")
    assert "Secure" in flags("https://testserver")


@pytest.mark.both_databases
def test_a_link_works_once_and_is_no_cookie(guest, service):
    link = new_link(service)
    assert guest.get("/spaces", headers={"Cookie": f"{COOKIE}={link['token']}"}).status_code == 401
    assert guest.post("/session-link", json=link).json()["role"] == "admin"
    assert guest.post("/session-link", json=link).status_code == 401


def test_links_and_cookies_expire(guest, service, monkeypatch):
    link = new_link(service)
    sign_in(guest)
    monkeypatch.setattr("occupancy.store.sign_ins.now", lambda: now() + HOUR)
    assert guest.post("/session-link", json=link).status_code == 401
    assert guest.get("/spaces").status_code == 200
    monkeypatch.setattr("occupancy.store.sign_ins.now", lambda: now() + 30 * DAY)
    assert guest.get("/spaces").status_code == 401
