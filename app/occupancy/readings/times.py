"""Times are whole milliseconds since the Unix epoch, everywhere below the API."""

import time
from datetime import datetime, timedelta

import numpy as np
import orjson
from numpy.typing import NDArray

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MAX_TIME_AHEAD = DAY  # further than any wrong time zone could put a reading
EARLIEST, LATEST = -(2**62), 2**62

_EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001 - naive, so that isoformat() adds no offset before our "Z"
_UTC_NUMPY = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NAIVE_UTC | orjson.OPT_UTC_Z


def now() -> int:
    return time.time_ns() // 1_000_000


def iso_time(at: int) -> str:
    """UTC text such as 2027-01-02T18:05:00Z, with milliseconds only where there are some."""
    return (_EPOCH + timedelta(milliseconds=at)).isoformat(timespec="milliseconds" if at % SECOND else "seconds") + "Z"


def iso_times(times: NDArray[np.int64]) -> list[str]:
    """`iso_time` for many times at once."""
    as_json = orjson.dumps(times.astype("datetime64[ms]"), option=_UTC_NUMPY)  # thrice as fast as numpy's own
    return as_json.decode()[2:-2].replace("000Z", "Z").split('","') if len(times) else []
