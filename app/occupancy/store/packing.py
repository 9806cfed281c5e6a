"""Arrays as compact bytes. The first byte is the format, so that later releases can add others."""

import zlib
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import Times, Values

_FORMAT = b"\x01"
_PIECE_BYTES = 4 * 2**20


def pack_readings(times: Times, values: Values) -> bytes:
    steps = np.diff(times, prepend=0)
    return _pack(np.stack([steps.astype("<i8").view("<f8"), values.astype("<f8")]))


def unpack_readings(data: bytes) -> tuple[Times, Values]:
    steps, values = _unpack(data, 2)
    return np.cumsum(steps.view("<i8")), values


def pack_rows(rows: Values) -> bytes:
    return _pack(np.ascontiguousarray(rows.T, dtype="<f8"))


def pack_row_blocks(blocks: Iterable[Values], rows: int, packed: IO[bytes]) -> None:
    """As `pack_rows` does, but the bytes are put in their order on disk."""
    with TemporaryFile() as planes:
        done = 0
        for block in blocks:
            for index, plane in enumerate(block.view(np.uint8).T):
                planes.seek(index * rows + done)
                planes.write(plane.tobytes())
            done += len(block)
        compressor = zlib.compressobj(1)
        packed.write(_FORMAT)
        packed.writelines(map(compressor.compress, pieces_of(planes)))
        packed.write(compressor.flush())


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(_PIECE_BYTES), b"")


def unpack_rows(data: bytes, columns: int) -> Values:
    return np.ascontiguousarray(_unpack(data, columns).T)


def _pack(columns: NDArray[np.float64]) -> bytes:
    """Like bytes of a column's numbers are laid side by side, where they compress far better."""
    planes = columns.view(np.uint8).reshape(len(columns), -1, 8).transpose(0, 2, 1)
    return _FORMAT + zlib.compress(planes.tobytes(), 1)


def _unpack(data: bytes, columns: int) -> NDArray[np.float64]:
    planes = np.frombuffer(zlib.decompress(data[1:]), np.uint8).reshape(columns, 8, -1)
    return planes.transpose(0, 2, 1).copy().view("<f8")[..., 0]
