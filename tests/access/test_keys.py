import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from occupancy.access.master_key import master_key
from occupancy.settings import Settings
from tests.support.processes import Server

FOR_HUBS = {("POST", "/fit"), ("POST", "/readings"), ("POST", "/labels"), ("PUT", "/hubs/integration")} | {
    (method, "/spaces/{}/" + path)
    for method, paths in {
        "POST": ("false-offs", "label-removals", "rounds", "rounds/{}/finish"),
        "PUT": ("entities/{}", "override", "rounds/{}/answers/{}"),
        "DELETE": ("labels/{}", "override", "false-offs", "label-removals/{}", "rounds/{}", "rounds/{}/answers/{}"),
    }.items()
    for path in paths
}
CHANGES_NOTHING = {("POST", "/predict")}


def new_key(api, role, name=None):
    made = api.post("/keys", json={"name": name or role, "role": role})
    assert made.status_code == 201, made.text
    return {"Authorization": f"Bearer {made.json()['key']}"}


@pytest.mark.parametrize(("role", "allowed"), [("read-only", CHANGES_NOTHING), ("hub", CHANGES_NOTHING | FOR_HUBS)])
def test_a_role_may_change_only_what_it_is_for(api, role, allowed):
    key, let_through = new_key(api, role), set()
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        for method in {method.upper() for method in methods} - {"GET"}:
            if (
                api.request(method, re.sub(r"\{\w+\}", "1", path.replace("{hub}", "mqtt")), headers=key).status_code
                != 403
            ):
                let_through.add((method, re.sub(r"\{\w+\}", "{}", path)))
    assert let_through == allowed
    assert [api.get(path, headers=key).status_code for path in ("/spaces", "/metrics", "/keys")] == [200, 200, 403]


@pytest.mark.both_databases
@pytest.mark.parametrize("name", ["hub", "Küche/Pi 100%"])
def test_a_key_works_until_it_is_revoked_and_its_name_is_then_free(api, name):
    key = new_key(api, "admin", name)
    assert api.post("/keys", json={"name": name}).status_code == 409
    assert [(k["name"], k["role"], "key" in k) for k in api.get("/keys", headers=key).json()["keys"]] == [
        (name, "admin", False)
    ]
    assert [api.delete("/keys/" + quote(name, safe="")).status_code for _ in range(2)] == [204, 404]
    successor = new_key(api, "hub", name)
    assert [api.get("/spaces", headers=k).status_code for k in (key, successor)] == [401, 200]


def test_no_file_holds_a_named_key(api, tmp_path):
    key = new_key(api, "hub", "a findable name")["Authorization"].removeprefix("Bearer ")
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert (b"a findable name" in stored, key.encode() in stored) == (True, False)


@pytest.mark.parametrize("wanted", [{"name": " "}, {"name": ".."}, {"name": "a\nb"}, {"name": "a", "role": "root"}])
def test_an_unusable_name_or_role_is_refused(api, wanted):
    assert api.post("/keys", json=wanted).status_code == 422


def test_starts_that_race_agree_on_one_key(tmp_path):
    settings = Settings(data_dir=tmp_path / "new", api_key=" ")
    with ThreadPoolExecutor(8) as threads:
        [key] = set(threads.map(master_key, [settings] * 8))
    assert len(key) >= 32


def test_the_cli_makes_lists_and_revokes(tmp_path):
    with Server(tmp_path, "--no-worker") as server:
        key = {
            "Authorization": "Bearer "
            + server.cli("keys", "create", "wall tablet", "--role", "read-only").stdout.strip()
        }
        assert server.http.get("/spaces", headers=key).status_code == 200
        assert [k["name"] for k in json.loads(server.cli("keys", "list", "--json").stdout)["keys"]] == ["wall tablet"]
        assert server.cli("keys", "revoke", "wall tablet").returncode == 0
        assert server.http.get("/spaces", headers=key).status_code == 401
