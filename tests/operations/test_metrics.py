import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.operations.steps import predict, queue


def scrape(api):
    families = text_string_to_metric_families(api.get("/metrics").text)
    return {(s.name, *(value for _, value in sorted(s.labels.items()))): s.value for f in families for s in f.samples}


@pytest.mark.both_databases
def test_metrics_count_requests_jobs_and_readings(office):
    name = 'a "quoted\\ room'
    for value in (500, 510, 520):
        office.post("/readings", params={"space": name}, json={"co2": value})
        predict(office)
    queue(office, body=b"")
    found = scrape(office)
    assert found["occupancy_http_requests_total", "GET", "/predict", "200"] == 3
    assert found["occupancy_http_request_duration_seconds_bucket", "+Inf", "POST", "/readings", "200"] == 3
    assert [found["occupancy_jobs", status] for status in ("queued", "succeeded", "failed")] == [1, 1, 0]
    assert (found["occupancy_readings", name], found["occupancy_model_version", "office"]) == (3, 1)
    assert (found["occupancy_ready",], found["occupancy_workers",]) == (1, 0)


def test_callers_cannot_add_series(api):
    for number in range(20):
        api.get(f"/spaces/room{number}")
        api.request(f"METHOD{number}", f"/nothing{number}")
    series = {key[1:]: value for key, value in scrape(api).items() if key[0] == "occupancy_http_requests_total"}
    assert series == {("GET", "/spaces/{space}", "404"): 20, ("other", "other", "404"): 20}
