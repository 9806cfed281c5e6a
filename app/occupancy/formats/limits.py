"""How much an upload may unpack to. A year of per-minute readings from 30 sensors is 15.8 million."""

import threading
from typing import IO, Self

from occupancy.errors import BusyError, TooLargeError

MIB = 1 << 20

MAX_BODY_BYTES = 512 * MIB
MAX_UNPACKED_BYTES = 1536 * MIB
MAX_MEMORY_BYTES = 224 * MIB
MAX_SHARED_MEMORY_BYTES = 256 * MIB  # of all uploads together: small ones still fit beside the largest
MAX_LINE_BYTES = MIB
MAX_NESTING = 32
MAX_FILES = 100
MAX_ROWS = 20_000_000
MAX_READINGS = 24_000_000
MAX_SENSORS = 1000
MAX_COLUMNS = MAX_SENSORS + 24
# A step is the work of one plain cell of a CSV, about 25 ns. Work is counted, not timed, so that a slow machine takes
# the same files as a quick one. Only a body that unpacks to far more than real data does can run out of steps.
MAX_STEPS = 200_000_000
STEPS_PER_BYTE_SENT = 50


class Budget:
    """The memory and work of one upload. Its memory is taken from what all uploads share, until the block ends."""

    _lock = threading.Lock()
    _held_by_all = 0

    def __init__(self, *, limited: bool = True) -> None:
        self.held, self.steps_left, self.limited = 0, MAX_STEPS, limited

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hold(-self.held)

    def admit(self, body: IO[bytes]) -> None:
        size = body.seek(0, 2) if self.limited else 0
        check_limit(size, MAX_BODY_BYTES, "bytes (gzip makes a file much smaller)")
        self.steps_left += STEPS_PER_BYTE_SENT * size

    def hold(self, size: int) -> None:
        """Call it before the memory is taken. A negative size gives some back."""
        if not self.limited or not size:
            return
        if self.held + size > MAX_MEMORY_BYTES:
            raise TooLargeError(
                f"The upload would need more than {MAX_MEMORY_BYTES // MIB} MiB of memory. Send it in smaller pieces."
            )
        with Budget._lock:
            if Budget._held_by_all + size > MAX_SHARED_MEMORY_BYTES:
                raise BusyError("Other large uploads are being read. Send this one again when they have ended.")
            Budget._held_by_all += size
        self.held += size

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.limited and self.steps_left < 0:
            raise TooLargeError("The upload unpacks to too much work for its size. Send it in smaller pieces.")


def check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise TooLargeError(f"The upload has more than {limit:,} {what}. Send it in smaller pieces.")


def too_deep() -> TooLargeError:
    return TooLargeError(f"The JSON is nested more than {MAX_NESTING} deep. Send flat records.")
