"""What the command line sends, prints and writes."""

import click
import httpx
import pytest
from click.testing import CliRunner

from occupancy.cli.client import Client
from occupancy.cli.main import main
from occupancy.readings import DAY, HOUR, iso_time
from tests.homes import flat
from tests.support.processes import KEY, Server
from tests.support.rooms import END


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server


def run(server, *words):
    env = {"OCCUPANCY_URL": server.url, "OCCUPANCY_API_KEY": KEY}
    return CliRunner().invoke(main, list(map(str, words)), env=env, catch_exceptions=False, color=True)


def test_a_sensor_named_with_dots_does_not_stand_for_its_space(server):
    run(server, "record", "co2=500", "--space", "attic")
    assert "no sensor '..'" in run(server, "delete", "sensor", "..", "--space", "attic", "--yes").output
    assert server.http.get("/spaces/attic").json()["readings"] == 1


@pytest.mark.parametrize("command", [("download", "readings", "--output"), ("export",)])
def test_an_earlier_file_outlives_a_download_that_breaks_off(server, tmp_path, monkeypatch, command):
    def break_off(_, __, file, ___=None):
        file.write(b"half")
        raise click.ClickException("The connection closed.")

    run(server, "record", "co2=500")
    run(server, *command, file := tmp_path / "saved")
    whole = file.read_bytes()
    monkeypatch.setattr(Client, "download", break_off)
    assert run(server, *command, file).exit_code == 1
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [whole]


def test_an_option_for_files_is_not_passed_over_in_silence(server):
    run(server, "record", "co2=500")
    assert "--file" in run(server, "predict", "--at", "2026-07-01 12:00", "--timezone", "Asia/Tokyo").output


@pytest.mark.parametrize("url", ["https://127.0.0.1", "HTTPS://127.0.0.1"])
def test_certificates_are_checked_however_the_scheme_is_typed(monkeypatch, url):
    given = {}
    monkeypatch.setattr(httpx, "Client", lambda **options: given.update(options))
    Client(url, KEY, as_json=False)
    assert given["verify"]


def test_a_reading_that_was_not_stored_is_said_to_be_skipped(server):
    assert "'lots'" in run(server, "record", "co2=lots", "motion=on").output


@pytest.mark.parametrize("url", ["localhost:8000", "http://127.0.0.1:80o0"])
def test_a_mistyped_address_is_shown_a_right_one(server, url):
    assert "such as http://" in run(server, "spaces", "--url", url).output


def test_rooms_are_put_in_a_home_and_taken_out(server, tmp_path):
    (history := tmp_path / "den.csv").write_text("timestamp,motion\n2026-01-05T10:00Z,on\n2026-01-05T10:01Z,off\n")
    run(server, "fit", history, "--space", "den", "--parent", "cottage", "--no-wait")
    run(server, "record", "motion=on", "--space", "porch", "--parent", "cottage")
    run(server, "record", "motion=off", "--space", "loft")
    assert "Parent: cottage" in run(server, "configure", "--space", "loft", "--parent", "cottage").output
    assert "Spaces in it: den, loft, porch" in run(server, "spaces", "--space", "cottage").output
    assert ["porch", "cottage"] in [line.split()[:2] for line in run(server, "spaces").output.splitlines()]

    assert "either" in run(server, "configure", "--space", "loft", "--parent", "cottage", "--no-parent").output
    assert "Parent" not in run(server, "configure", "--space", "loft", "--no-parent").output
    assert server.http.get("/spaces/cottage").json()["children"] == ["den", "porch"]


def test_a_home_is_deleted_with_its_rooms_only_when_asked(server):
    for room, parent in (("stall", "stable"), ("stable", "farm"), ("barn", "farm")):
        run(server, "record", "motion=on", "--space", room, "--parent", parent)
    run(server, "delete", "space", "--space", "stable", "--yes")
    assert "farm, barn, stall with their 2 readings" in run(server, "delete", "space", "-s", "farm", "--rooms").output
    run(server, "delete", "space", "--space", "farm", "--rooms", "--yes")
    assert server.http.get("/spaces/stall").status_code == 404


def test_a_home_is_printed_with_its_sleep_its_reason_its_rooms_and_its_forecast(server, tmp_path):
    (history := tmp_path / "flat.csv").write_bytes(flat.history())
    run(server, "fit", history, "--space", "flat", "--timezone", flat.run().timezone)
    night = iso_time(flat.TRAINED_UNTIL - 22 * HOUR)
    answer = server.http.get("/predict", params={"space": "flat", "at": night, "explain": True}).json()
    lines = run(server, "predict", "--space", "flat", "--at", night, "--explain").output.splitlines()
    assert lines[0].startswith("flat: occupied, asleep")
    assert lines[1] == answer["summary"]
    states = dict(line.split()[:2] for line in lines[-len(answer["rooms"]) :])
    assert states == {room["space"]: "empty" for room in answer["rooms"]} | {"bedroom": "asleep"}

    ahead = server.http.get("/forecast", params={"space": "kitchen", "at": night, "hours": 8, "step": 120}).json()
    lines = run(server, "forecast", "-s", "kitchen", "--at", night, "--hours", 8, "--step", 120).output.splitlines()
    assert [line.split() for line in lines[1:5]] == [[x["at"], f"{x['probability']:.0%}"] for x in ahead["forecast"]]
    assert lines[5].startswith("Next arrival: ")
    assert "no forecast" in run(server, "forecast", "--space", "kitchen", "--at", iso_time(END + 30 * DAY)).output


def test_advice_names_the_commands_own_option(server, tmp_path):
    (history := tmp_path / "study.csv").write_text("timestamp,co2,occupancy_truth\n2026-01-05T10:00Z,500,0\n")
    assert "with --label occupancy_truth" in run(server, "fit", history, "--space", "study", "--dry-run").output
