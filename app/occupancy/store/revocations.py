"""The digests of revoked keys, in a file of their own, so that they outlast the loss of the database."""

import os
from functools import partial
from pathlib import Path

_FILE = "revoked_keys"


def note_revocation(data_dir: Path, digest: str) -> None:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(data_dir / _FILE, "a", opener=partial(os.open, mode=0o600)) as file:
        file.write(f"\n{digest}")  # after a line that a full disk cut short, too
        file.flush()
        os.fsync(file.fileno())


def revoked_digests(data_dir: Path) -> set[str]:
    path = data_dir / _FILE
    return set(path.read_text(errors="replace").split()) if path.exists() else set()
