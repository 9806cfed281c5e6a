"""Write a file so that no part of it is left if the process ends first."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file that only its owner can read. It takes its name once it is complete and on disk."""
    draft = path.with_name(f"{path.name[:50]}.{secrets.token_hex(4)}.partial")
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        with os.fdopen(_open_draft(draft), "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if not draft.exists():
                os.link(f"/proc/self/fd/{file.fileno()}", draft.name, dst_dir_fd=folder)
        draft.replace(path)
        os.fsync(folder)
    finally:
        os.close(folder)
        draft.unlink(missing_ok=True)


def _open_draft(draft: Path) -> int:
    """With no name, so that even SIGKILL leaves nothing. macOS, network shares and FAT cannot do that."""
    try:
        return os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o600)
    except (AttributeError, OSError):
        return os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600)
