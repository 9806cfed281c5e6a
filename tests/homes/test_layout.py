"""Spaces join homes, leave them, move and are deleted."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from occupancy.spaces import layout
from occupancy.spaces.maintenance.upkeep import run_upkeep
from occupancy.spaces.training import job as training
from tests.homes.flat import TRAINED_UNTIL, batch, history, move, run, space, stored, version_numbers


def send(api, name, **options):
    return api.post("/readings", params={"space": name, **options}, json={"motion": "on"})


def parents(api):
    return {each["name"]: each["parent"] for each in api.get("/spaces").json()["spaces"]}


@pytest.mark.both_databases
def test_a_parent_is_made_and_remembered_on_every_way_in(api):
    assert send(api, "hall", parent="flat").json()["parent"] == "flat"
    send(api, "hall")
    api.fit(history("kitchen"), "kitchen", parent="flat")
    send(api, "loft")
    assert move(api, "loft", "upstairs").json()["parent"] == "upstairs"
    move(api, "upstairs", "flat")
    assert parents(api) == {"flat": None, "hall": "flat", "kitchen": "flat", "loft": "upstairs", "upstairs": "flat"}
    assert space(api, "flat")["children"] == ["hall", "kitchen", "upstairs"]
    assert [room["space"] for room in api.predict("flat")["rooms"]] == ["hall", "kitchen", "upstairs", "loft"]
    assert send(api, "hall", parent="upstairs").json()["parent"] == "upstairs"
    assert [room["space"] for room in api.predict("upstairs")["rooms"]] == ["hall", "loft"]


def test_a_new_home_answers_from_its_first_reading(api):
    assert api.post("/readings?space=hall&parent=flat", json={"motion": "off"}).json()["occupied"] is False
    for answer in (send(api, "hall", parent="flat").json(), api.predict("flat")):
        assert (answer["occupied"], answer["model_version"], answer["flags"]) == (True, None, ["learning"])


def test_a_dry_run_makes_no_parent_and_no_room(api):
    report = api.post("/fit?space=flat&parent=house&dry_run=true", content=history()).json()
    assert report["stored"] > 0
    assert parents(api) == {}


@pytest.mark.both_databases
def test_a_space_cannot_be_inside_itself(api):
    send(api, "hall", parent="floor")
    move(api, "floor", "house")
    before = parents(api)
    for name, parent in [("hall", "hall"), ("house", "hall"), ("floor", "hall")]:
        assert "inside itself" in move(api, name, parent).json()["detail"]
        assert send(api, name, parent=parent).status_code == 422
    assert parents(api) == before


@pytest.mark.both_databases
def test_moves_at_the_same_moment_make_no_circle(api):
    for pair in range(5):
        a, b = f"a{pair}", f"b{pair}"
        send(api, a), send(api, b)
        with ThreadPoolExecutor(2) as pool:
            answers = pool.map(lambda names: move(api, *names), [(a, b), (b, a)])
        assert sorted(answer.status_code for answer in answers) == [200, 422]


def test_the_limits_of_depth_and_size_refuse_and_change_nothing(api, monkeypatch):
    for name, parent in [("floor", "house"), ("room", "floor"), ("corner", "room")]:
        assert send(api, name, parent=parent).status_code == 200
    before = parents(api)
    assert "4 levels" in send(api, "desk", parent="corner").json()["detail"]
    assert move(api, "house", "street").status_code == 413
    monkeypatch.setattr(layout, "MAX_HOME_SPACES", 4)
    assert "4 spaces" in send(api, "shed", parent="house").json()["detail"]
    assert parents(api) == before


def test_raw_features_stay_out_of_homes(api):
    api.post("/fit?space=points&features=raw", content=b"a,b\n1,2\n2,1\n")
    send(api, "hall", parent="flat")
    for answer in (move(api, "points", "flat"), move(api, "hall", "points"), api.post("/fit?space=hall&features=raw")):
        assert "raw features" in answer.json()["detail"]


def test_a_home_has_one_time_zone(api):
    api.post("/fit?space=kitchen&parent=flat&timezone=Europe/Berlin", content=history("kitchen"))
    local = b"timestamp,motion\n2026-01-10 12:00:00,on\n"
    api.post("/fit?space=hall&parent=flat", content=local)
    api.post("/readings?space=loft&parent=flat", content=local)
    assert all("2026-01-10T11:00:00Z" in stored(api, room) for room in ("hall", "loft"))
    api.patch("/spaces/hall", json={"timezone": "Asia/Tokyo"})
    assert {each["timezone"] for each in api.get("/spaces").json()["spaces"]} == {"Asia/Tokyo"}


@pytest.mark.both_databases
def test_one_file_makes_and_fills_the_rooms(flat):
    assert space(flat, "flat")["children"] == sorted(run().rooms)
    for room in run().rooms:
        assert space(flat, room)["readings"] == sum(map(len, run().reported(0, TRAINED_UNTIL)[room].values()))
    again = flat.post("/fit?space=flat", content=history().replace(b",kitchen", b",Kitchen")).json()["upload"]
    assert (again["stored"], again["repeated"]) == (0, again["rows"])
    assert space(flat, "flat")["children"] == sorted(run().rooms)


def test_a_file_of_one_room_stays_one_space(api):
    api.post("/fit?space=den", content=b"timestamp,room,motion\n2026-01-10T12:00:00Z,Study,on\n")
    assert parents(api) == {"den": None}


def test_a_file_takes_no_room_from_another_home(flat):
    before = parents(flat)
    refused = flat.post("/fit?space=cottage", content=history())
    assert (refused.status_code, "'flat'" in refused.json()["detail"]) == (409, True)
    assert parents(flat) == before


def test_live_readings_may_name_their_room(flat):
    before = space(flat, "kitchen")["readings"]
    row = {"room": "kitchen", "binary_sensor.kitchen_motion": "on"}
    assert flat.post("/readings?space=flat", json=row).json()["occupied"] is True
    assert space(flat, "kitchen")["readings"] == before + 1


@pytest.mark.both_databases
def test_a_room_that_joins_and_leaves_has_its_own_versions_and_pin_again(api):
    api.fit(history("kitchen"), "kitchen")
    api.fit(b"", "kitchen")
    api.post("/spaces/kitchen/models/2/pin")
    before = batch(api, "kitchen"), stored(api, "kitchen"), space(api, "kitchen")
    move(api, "kitchen", "flat")
    assert (version_numbers(api, "kitchen"), space(api, "kitchen")["pinned"]) == ([], False)
    assert api.fit(history("bedroom"), "bedroom", parent="flat")["model_version"] == 1
    assert batch(api, "kitchen")[0]["model_version"] == 1
    move(api, "kitchen", None)
    assert version_numbers(api, "kitchen") == [1, 2]
    assert (batch(api, "kitchen"), stored(api, "kitchen"), space(api, "kitchen")) == before
    assert [room["space"] for room in api.predict("flat")["rooms"]] == ["bedroom"]


def test_a_change_of_rooms_trains_the_home_once(flat, service):
    flat.post("/readings?space=study&parent=flat", content=history("kitchen"))
    newcomer = flat.predict("study", **{"binary_sensor.kitchen_motion": "on"})
    assert (newcomer["model_version"], newcomer["occupied"], newcomer["flags"]) == (None, True, ["learning"])
    assert flat.predict("kitchen")["model_version"] == 1
    for _ in range(2):
        run_upkeep(service)
        flat.run_jobs()
    assert [job["trigger"] for job in flat.get("/jobs?space=study").json()["jobs"]] == ["rooms", "upload"]
    assert flat.predict("study")["model_version"] == flat.predict("flat")["model_version"] == 2


def test_somebody_in_a_room_that_a_pinned_version_does_not_know_is_at_home(flat):
    flat.post("/spaces/flat/models/1/pin")
    assert send(flat, "study", parent="flat").json()["occupied"] is True
    home = flat.predict("flat")
    assert (home["occupied"], home["model_version"]) == (True, None)
    assert {room["space"]: room["model_version"] for room in home["rooms"]} == dict.fromkeys(run().rooms, 1) | {
        "study": None
    }


def test_a_version_does_not_speak_for_a_floor_whose_rooms_have_changed(flat):
    move(flat, "bedroom", "upstairs"), move(flat, "upstairs", "flat"), move(flat, "bathroom", "upstairs")
    flat.fit(b"", "flat")
    move(flat, "bathroom", "flat")
    versions = {name: flat.predict(name)["model_version"] for name in ("flat", "upstairs", "bathroom", "bedroom")}
    assert versions == {"flat": 2, "upstairs": None, "bathroom": 2, "bedroom": 2}


@pytest.mark.parametrize("during", [False, True], ids=["waiting", "running"])
def test_the_job_of_a_room_that_joins_a_home_trains_that_home(api, monkeypatch, during):
    queued = api.post("/fit?space=kitchen", content=history("kitchen")).json()
    honest = training.train
    if during:
        monkeypatch.setattr(training, "train", lambda *args: (move(api, "kitchen", "flat"), honest(*args))[1])
    else:
        move(api, "kitchen", "flat")
    api.run_jobs()
    job = api.get(f"/jobs/{queued['id']}").json()
    assert (job["status"], job["space"], job["model_version"]) == ("succeeded", "flat", 1)
    assert api.predict("kitchen")["model_version"] == 1


@pytest.mark.both_databases
def test_deleting_a_parent_keeps_its_rooms_unless_they_are_asked_for(flat):
    move(flat, "bedroom", "upstairs"), move(flat, "upstairs", "flat")
    move(flat, "bathroom", "annex"), move(flat, "annex", "flat")
    before = {room: stored(flat, room) for room in run().rooms}
    flat.predict("flat")
    assert flat.delete("/spaces/upstairs").status_code == 204
    assert flat.predict("bedroom")["parent"] == "flat"
    assert flat.delete("/spaces/annex?rooms=true").status_code == 204
    assert flat.get("/predict?space=bathroom&motion=on").status_code == 404
    assert flat.delete("/spaces/flat").status_code == 204
    del before["bathroom"]
    assert parents(flat) == dict.fromkeys(before)
    assert {room: stored(flat, room) for room in before} == before
    assert flat.predict("kitchen")["parent"] is None


def test_the_other_rooms_answer_on_when_one_is_deleted(flat):
    flat.delete("/spaces/bathroom")
    assert {answer["occupied"] for answer in batch(flat, "kitchen")} >= {True, False}
    assert flat.predict("flat")["model_version"] == 1
