import json
from pathlib import Path

import pytest

from tests.lifecycle.looking import sensors

ROOMS = Path(__file__).parents[3] / "shared" / "rooms"


@pytest.mark.skipif(not ROOMS.is_dir(), reason="the shared recordings are not here")
def test_no_sensor_of_a_real_room_raises_an_alarm(api):
    for name, about in json.loads((ROOMS / "spaces.json").read_text()).items():
        options = {"space": name, "timezone": about["timezone"], "label": "label"}
        assert api.post("/fit", params=options, content=(ROOMS / f"{name}.csv").read_bytes()).is_success
        assert {sensor["health"] for sensor in sensors(api, name).values()} == {"ok"}, name
