"""The commands that steer, teach and undo, against a real service."""

import json

from click.testing import CliRunner

from occupancy.cli.main import main
from occupancy.readings import DAY, iso_time
from tests.control.den import END, history
from tests.support.processes import KEY, Server
from tests.support.waiting import eventually


def test_a_room_is_steered_from_the_command_line(tmp_path):
    with Server(tmp_path / "data", retrain_days="0") as server:

        def run(*arguments, fails=False, typed=None):
            env = {"OCCUPANCY_URL": server.url, "OCCUPANCY_API_KEY": KEY}
            words = [*map(str, arguments), "--space", "den"]
            result = CliRunner().invoke(main, words, typed, env, catch_exceptions=False)
            assert bool(result.exit_code) == fails, result.output
            return result.output

        (file := tmp_path / "den.csv").write_bytes(history())
        assert "The readings run from" in run("fit", file)
        assert "15 min timeout" in run("report")

        run("sensor", "door", "--role", "start")
        assert "Maximum hold: 600 seconds" in run("control", "--max-hold", 600, "--preference", "energy")
        assert "longer than the maximum" in run("control", "--min-hold", 601, fails=True)
        assert "neither a number" in run("control", "--min-hold", "5m", fails=True)
        assert "Maximum hold: auto\nPreference: energy\nRole of door: start" in run("control", "--max-hold", "auto")

        run("teach", "--limit", 4, typed="y\n", fails=True)
        assert "not finished" in run("labels")
        assert "Answers: 2" in run("teach", "--round", 1, typed="s\nn\nf\n")
        assert "Version 1 is active" in run("undo", "round", 1)
        run("label", "empty", "--start", iso_time(END - 4 * DAY), "--end", iso_time(END - DAY))
        assert "undo removal 2" in run("unlabel", "--start", iso_time(END - 3 * DAY), "--end", iso_time(END - 2 * DAY))
        run("undo", "removal", 2)
        assert len(json.loads(run("labels", "--json"))["labels"]) == 1

        assert "no record" in run("still-there", fails=True)
        run("record", "motion=on")
        eventually(lambda: "occupied" in run("answers"))
        assert "It answers empty until" in run("override", "empty", "--minutes", 5)
        assert "no override" in run("override", "end")

        assert "Uploaded" in run("uploads")
        assert "Undid upload 1" in run("undo", "upload", 1)
