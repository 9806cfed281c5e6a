"""The client and the manual's examples, against a running service."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from occupancy import Client, errors, fit
from occupancy.cli.main import main
from occupancy.formats.frames import frame_csv
from occupancy.library.results import Prediction, parse
from tests.library.tables import flat, office
from tests.support.processes import KEY, Server

AMBIGUOUS = b"time,motion\n03/04/2026 10:00,on\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setenv("OCCUPANCY_URL", server.url)
    monkeypatch.setenv("OCCUPANCY_API_KEY", KEY)
    with Client() as client:
        yield client


def test_a_frame_gives_the_same_answers_with_and_without_a_server(client):
    table = office("America/New_York")
    job, model = client.fit(table, "study"), fit(table, name="study")
    assert (job.status, job.upload.rows, client.job(job.id).model_version) == ("succeeded", len(table), 1)
    assert client.space("study").timezone == "America/New_York"
    served = [replace(row, model_version=None) for row in client.predict_table(table, "study")]
    assert served == parse(list[Prediction], model.predict().to_pylist())
    at = datetime(2026, 2, 12, 11, tzinfo=UTC)
    assert client.predict("study", at=at, explain=True) == replace(model.explain(at), model_version=1)
    assert client.forecast("study", at=at) == replace(model.forecast(at), model_version=1)
    assert [(version.version, version.active) for version in client.versions("study")] == [(1, True)]


def test_living_with_a_room(client, tmp_path):
    name, earlier = "Küche / 1.", datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
    client.record(name, {"motion": False}, at=earlier, parent="house")
    recorded = client.record(name, {"motion": True})
    assert (recorded.occupied, recorded.upload.stored) == (True, 1)
    assert client.space(name).sensors[0].first == earlier
    assert [room.space for room in client.predict("house").rooms] == [name]
    assert client.predict(name, {"motion": True, "fridge": 3}).ignored == ["fridge"]
    assert client.label(name, True, start=earlier, end=earlier + timedelta(minutes=5), count=2).start == earlier
    assert client.configure(name, min_hold_seconds=120).min_hold_seconds == 120
    assert client.override(name, False, 10) == client.space(name).override
    assert client.predict(name).occupied is False
    client.clear_override(name)
    assert {space.name: space.override for space in client.spaces()}[name] is None
    client.export(name, tmp_path / "export")
    assert client.call("POST", "/spaces/copy/import", content=(tmp_path / "export").read_bytes())["readings"] == 2


def test_refusals_have_their_own_types(client, server):
    with pytest.raises(errors.NotFoundError, match="attic"):
        client.space("attic")
    with pytest.raises(errors.InvalidInputError) as refusal:
        client.fit(AMBIGUOUS, "attic")
    assert (refusal.value.option, refusal.value.choices) == ("date_order", ("dmy", "mdy"))
    with pytest.raises(errors.InvalidInputError, match="empty"):
        client.fit(b"\n")
    with pytest.raises(errors.InvalidInputError, match="'version'"):
        client.predict("attic", {"version": 3})
    with pytest.raises(errors.JobFailedError, match="readings are kept"):
        client.fit({"time": ["2026-02-01T10:00:00Z"], "battery": [80]}, "cellar")
    with Client(server.url, "wrong") as stranger, pytest.raises(errors.UnauthorizedError):
        stranger.spaces()


def test_the_command_line_names_the_option_that_settles_a_file(client):
    assert "Add --date-order dmy or mdy." in CliRunner().invoke(main, ["fit", "-"], input=AMBIGUOUS).output


def test_the_manuals_examples(client, tmp_path, monkeypatch):
    pytest.importorskip("pandas")
    page = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("office.csv").write_bytes(frame_csv(office(None)))
    Path("flat.csv").write_bytes(flat())
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names := {})
    assert names["night"].loc["bedroom", "occupied"]
    assert names["job"].model_version == 1
