"""What the command line sends, prints and writes."""

import click
import httpx
import pytest
from click.testing import CliRunner

from occupancy.cli.client import Client
from occupancy.cli.main import main
from tests.support.processes import KEY, Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server


def run(server, *words):
    env = {"OCCUPANCY_URL": server.url, "OCCUPANCY_API_KEY": KEY}
    return CliRunner().invoke(main, list(map(str, words)), env=env, catch_exceptions=False, color=True)


def test_a_sensor_named_with_dots_does_not_stand_for_its_space(server):
    run(server, "record", "co2=500", "--space", "hall")
    assert "no sensor '..'" in run(server, "delete", "sensor", "..", "--space", "hall", "--yes").output
    assert server.http.get("/spaces/hall").json()["readings"] == 1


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
