"""Requests that schemathesis makes from the OpenAPI document, valid or not, never get a 5xx."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from occupancy.readings import DAY, iso_time
from tests.support.processes import KEY, Server
from tests.support.rooms import END, as_csv, room

EXAMPLES = int(os.environ.get("FUZZ_ROUNDS", "1500")) // 150
# Event streams never end, and the routes of hubs connect to whatever address they are given.
LEFT_OUT = "^/hubs|/events$"
TIMES = [iso_time(END - DAY), iso_time(END), "1970-01-01T00:00:00Z", "9999-12-29T00:00:00Z", "2026-03-29 02:30"]
# Random text seldom gets past "not found" or "not a time", so these stand in for it in most requests.
LIKELY = {"space": ["office"], "sensor": ["co2", "motion"], "version": [1], "a": [1], "b": [1, 2]}
LIKELY |= {"at": TIMES, "start": TIMES, "end": TIMES, "timezone": ["Europe/Berlin", "Pacific/Apia"]}

schemathesis.serializer.alias("application/zip", "application/octet-stream")


def make_likely(part, draw):
    for fields in part if isinstance(part, list) else [part]:
        for key in sorted(LIKELY.keys() & fields.keys()) if isinstance(fields, dict) else ():
            fields[key] = draw(st.sampled_from(LIKELY[key]))


def try_operation(operation, server):
    modes = st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode])

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(modes, st.sampled_from([True, True, True, False]), st.data())
    def send(case, is_likely, data):
        if is_likely:
            if "space" in [parameter.name for parameter in operation.query]:
                case.query = dict(case.query or {}, space="office")
            for part in (case.path_parameters, case.query, case.body):
                make_likely(part, data.draw)
        answer = case.call(headers={"Authorization": f"Bearer {KEY}"}, timeout=120, allow_redirects=False)
        assert answer.status_code < 500, f"{case.as_curl_command()}\n{server.log[-3000:]}"
        assert answer.status_code != 401

    send()


@pytest.mark.timeout(30 * EXAMPLES)
def test_no_request_gets_a_server_error(tmp_path):
    with Server(tmp_path) as server:
        job = server.http.post("/fit?space=office&wait=true", content=as_csv(room(days=4).readings)).json()
        assert job["status"] == "succeeded", job
        schema = schemathesis.openapi.from_url(f"{server.url}/openapi.json").exclude(path_regex=LEFT_OUT)
        schema.config.generation.update(with_security_parameters=False)
        operations = [result.ok() for result in schema.get_all_operations()]
        assert len(operations) > 30
        assert not [each.path for each in operations if each.path.startswith(("/hubs", "/events"))]
        # Reading comes first and deleting last, so that there is something to work on.
        order = {"GET": 0, "DELETE": 2}
        for operation in sorted(operations, key=lambda each: (order.get(each.method.upper(), 1), -len(each.path))):
            try_operation(operation, server)
        assert "Traceback" not in server.log, server.log[-3000:]
