"""Every lifecycle command, against a real service."""

import json

import pytest
from click.testing import CliRunner

from occupancy.cli.main import main
from tests.lifecycle.scenes import days, stuck, usual
from tests.support.processes import KEY, Server

SPACE = "Küche & Bad/1"


@pytest.mark.both_databases
def test_a_space_is_looked_after_from_the_command_line(tmp_path, database_url):
    with Server(tmp_path / "data", database_url=database_url, retrain_days="0") as server:

        def run(*arguments, space=SPACE, fails=False, typed=None):
            words = [*map(str, arguments), *(("--space", space) if space else ())]
            env = {"OCCUPANCY_URL": server.url, "OCCUPANCY_API_KEY": KEY}
            result = CliRunner().invoke(main, words, typed, env, catch_exceptions=False)
            assert bool(result.exit_code) == fails, result.output
            return result.output

        assert "no spaces yet" in run("spaces", space=None)
        for first, last in ((0, 7), (7, 9), (9, 14)):
            body = days(stuck(usual(), "co2", 1500, 9), first, last)
            job = server.http.post("/fit", params={"space": SPACE, "wait": True}, content=body).json()
        assert "co2 (stuck)" in run("spaces", space=None)
        assert "nothing but 1500" in run("spaces")
        assert "Learnt from" in run("models", 2)
        assert "Motion, 15 min timeout" in run("compare", 1, 2)
        assert job["id"] in run("jobs")
        assert "already succeeded" in run("cancel", job["id"], space=None, fails=True)

        assert run("rollback") == "Version 2 is active.\n"
        assert "rejected" in run("models")
        assert "resumed" in run("resume")
        assert run("activate", 3) == "Version 3 is active.\n"
        assert run("pin", 2) == "Version 2 is pinned.\n"
        server.http.post("/fit", params={"space": SPACE, "wait": True})
        assert "held back" in run("models")
        run("delete", "version", 4)
        assert "is the active one" in run("delete", "version", 2, fails=True)
        assert "not pinned" in run("unpin")
        run("delete", "version", 3)
        assert [version["version"] for version in json.loads(run("models", "--json"))["models"]] == [1, 2]

        assert "excluded" in run("sensor", "co2", "--exclude", "--rename", "air")
        assert "It is now 'air'" in run("sensor", "co2", "--include", fails=True)
        assert "presence" in run("sensor", "motion", "--kind", "presence")
        assert "presence" not in run("sensor", "motion", "--kind", "auto")
        run("configure", "--retention-days", 1, typed="n\n", fails=True)
        assert "kept for 30 days" in run("configure", "--timezone", "Europe/Berlin", "--retention-days", 30, "--yes")
        assert "kept for ever" in run("configure", "--keep-all")
        run("exclude", "2025-12-20", "2025-12-22", "--note", "[bold]Builders")
        assert "[bold]Builders" in run("exclusions")
        run("delete", "exclusion", 1)
        assert "Builders" not in run("exclusions")

        file = tmp_path / "space.zip"
        run("export", file)
        run("export", file, space="attic", fails=True)
        assert "copy: version 2" in run("import", file, space="copy")
        run("delete", "sensor", "air", typed="y\n")
        assert "air" not in [sensor["name"] for sensor in json.loads(run("spaces", "--json"))["sensors"]]
        run("delete", "space", typed="n\n", fails=True)
        run("delete", "space", "--yes")
        assert [space["name"] for space in json.loads(run("spaces", "--json", space=None))["spaces"]] == ["copy"]
