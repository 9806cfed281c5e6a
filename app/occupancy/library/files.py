"""Write a file that tells when people were at home."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO


@contextmanager
def private_file(path: str | PathLike[str]) -> Iterator[BinaryIO]:
    """For its owner's eyes only. An earlier file outlives a write that breaks off."""
    file = Path(path)
    partial = file.with_name(f"{file.name}.partial")
    try:
        partial.touch(mode=0o600)
        with partial.open("wb") as output:
            yield output
        partial.replace(file)
    finally:
        with suppress(OSError):
            partial.unlink()
