"""Where files live by default. The client and the server both ask here."""

import os
from pathlib import Path

KEY_FILE = "api_key"


def default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "occupancy"
