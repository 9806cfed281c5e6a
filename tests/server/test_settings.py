import re
from pathlib import Path

from occupancy.settings import Settings


def test_the_manual_has_every_setting_and_no_other():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    assert set(re.findall(r"`OCCUPANCY_(\w+)`", page)) == {name.upper() for name in Settings.model_fields} | {"URL"}
