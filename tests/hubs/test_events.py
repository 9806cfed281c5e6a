"""The stream of changes, from a real server."""

import json

from occupancy.readings import HOUR, Series, iso_time, now
from occupancy.spaces.inference.changes import DRIFT_SECONDS, is_news
from tests.support.rooms import END, as_csv, room


def events_of(response):
    kind = None
    for line in response.iter_lines():
        field, _, text = line.partition(": ")
        if field == "event":
            kind = text
        elif field == "data":
            yield kind, json.loads(text)


def test_a_stream_gives_the_present_answer_and_then_only_changes(server):
    end = END + 4 * HOUR
    motion = room("Hallway", end=end).readings["motion"]
    history = as_csv({"motion": Series(motion.times + now() - end, motion.values, (), "motion")})
    name = 'Hall: "é"'
    server.http.post("/readings", params={"space": name}, json={"battery": 90}).raise_for_status()

    with server.http.stream("GET", "/events", params={"space": name}) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        events = events_of(response)
        assert next(events)[1]["occupied"] is None
        server.http.post("/fit", params={"space": name}, content=history).raise_for_status()
        kind, first = next(event for event in events if event[1]["model_version"])  # priors may answer before it
        assert (kind, first["space"], first["occupied"]) == ("prediction", name, False)
        assert first["since"] < iso_time(now() - HOUR)  # from history, though the model is new

        server.http.post("/readings?space=Elsewhere", json={"motion": "on"}).raise_for_status()
        for state in ("off", "off", "on", "on"):
            server.http.post("/readings", params={"space": name}, json={"motion": state}).raise_for_status()
        _, second = next(events)
        assert (second["occupied"], second["since"]) == (True, second["at"])

        server.http.delete(f"/spaces/{name}").raise_for_status()
        assert next(events) == ("removed", {"space": name})


def test_a_stream_of_all_spaces_takes_in_new_ones_and_ends_with_its_key(server):
    key = server.http.post("/keys", json={"name": "panel", "role": "read-only"}).json()["key"]
    with server.http.stream("GET", "/events", headers={"Authorization": f"Bearer {key}"}) as response:
        events = events_of(response)
        server.http.post("/readings?space=Shed", json={"motion": "on"}).raise_for_status()
        _, answer = next(events)
        assert (answer["space"], answer["occupied"]) == ("Shed", True)
        server.http.delete("/keys/panel").raise_for_status()
        assert list(events) == []


def test_an_unknown_space_is_refused(api):
    assert api.get("/events?space=nowhere").status_code == 404


def test_a_new_state_is_news_at_once_and_drift_only_when_large_and_later():
    told = {"occupied": True, "probability": 0.7, "model_version": 1, "level": "low", "count": None, "missing": []}
    assert is_news(told, told | {"occupied": False}, 0)
    assert not is_news(told, told | {"probability": 0.99}, DRIFT_SECONDS - 1)
    assert is_news(told, told | {"probability": 0.99}, DRIFT_SECONDS)
    assert not is_news(told, told | {"probability": 0.73}, 3600)
