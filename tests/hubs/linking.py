"""Steps that the tests of hubs share."""

import csv
import io
import math
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import count
from urllib.parse import quote

from tests.support.waiting import eventually

_MARKS = count()


def put(http, path, **body):
    answer = http.put(f"/hubs/{path}", json=body)
    assert answer.status_code == 200, answer.text
    return answer.json()


def refusal(http, path, status=422, **body):
    answer = http.put(f"/hubs/{path}", json=body)
    assert answer.status_code == status, answer.text
    return answer.json()["detail"]


def follow(http, home, /, *areas, **choices):
    """Returns once their history has been read."""
    put(http, "home-assistant", url=home.url, token=home.token)
    put(http, "home-assistant/areas", areas=areas, **choices)
    await_history(http)


def await_history(http):
    def places():
        status = http.get("/hubs/home-assistant").json()
        return [*status["areas"], *status["floors"], *filter(None, [status["home"]])]

    eventually(lambda: all(place["ready"] for place in places()), 60)


def device(http, space):
    return next((found for found in http.get("/entities").json()["devices"] if found["space"] == space), None)


def shows(http, space, occupied):
    """Waits until its entity has this state, with None for unavailable."""
    eventually(lambda: (found := device(http, space)) and found["states"]["occupied"] is occupied, pause=0.2)


def use_broker(http, broker):
    put(http, "mqtt", url=broker.url, **broker.credentials)


def subscribe(api, broker, *topics):
    """Returns a function that waits until every earlier message has been dealt with."""

    def arrived(mark):
        broker.publish("settle", str(mark))
        return mark in values(api, "marks").get("settle", ())

    def settle():
        for _ in range(2):  # the first mark may be stored ahead of earlier messages in its batch
            eventually(partial(arrived, next(_MARKS)))

    use_broker(api, broker)
    put(api, "mqtt/topics", topics=[*topics, {"topic": "settle", "space": "marks"}])
    settle()
    return settle


def has(api, space, expected):
    eventually(lambda: sum(map(len, values(api, space).values())) >= sum(map(len, expected.values())))
    assert values(api, space) == expected


def becomes(home, entity_id, state):
    eventually(lambda: home.state(entity_id) == state, 60)


def reaches(home, entity_id, least):
    """Until then it may be missing or unavailable."""
    eventually(lambda: (_number(home.state(entity_id) or "") or 0) >= least)


def space_path(space):
    return f"/spaces/{quote(space, safe='')}"


def stored(http, space):
    return {sensor: series for sensor, series in _stored(http, space).items() if sensor != "heartbeat"}


def heartbeats(http, space):
    return [value for _, value in _stored(http, space).get("heartbeat", ())]


def _stored(http, space):
    """{sensor: [(milliseconds, value), ...]}, with None for unavailable."""
    readings = {}
    for row in csv.DictReader(io.StringIO(http.get(f"{space_path(space)}/readings.csv").content.decode("utf-8-sig"))):
        at = round(datetime.fromisoformat(row["timestamp"]).timestamp() * 1000)
        readings.setdefault(row["sensor"], []).append((at, _number(row["value"])))
    return readings


def values(http, space):
    return {sensor: [value for _, value in series] for sensor, series in stored(http, space).items()}


def lacking(http, space, home, entity_id):
    """The changes that Home Assistant has recorded and the space has not, to the millisecond."""
    ours = set(stored(http, space).get(entity_id, ()))
    recorded = [(at, _number(state)) for at, state in home.recorded(entity_id)]
    assert recorded
    return [(at, value) for at, value in recorded if not {(math.floor(at), value), (math.ceil(at), value)} & ours]


def _number(text):
    with suppress(ValueError):
        return float({"on": 1, "off": 0}.get(text, text))
    return None if text in ("", "unavailable", "unknown") else text
