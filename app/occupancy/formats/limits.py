"""How much one upload may hold. A year of per-minute readings from 30 sensors is 15.8 million."""

from occupancy.errors import TooLargeError

MIB = 1 << 20

MAX_BODY_BYTES = 512 * MIB
MAX_UNPACKED_BYTES = 1536 * MIB
MAX_JSON_TREE_BYTES = 128 * MIB  # for JSON that has to be parsed whole, which a list of records does not
MAX_JSON_TREE_VALUES = 8_000_000
MAX_LINE_BYTES = MIB
MAX_NESTING = 32
MAX_FILES = 100
MAX_ROWS = 20_000_000
MAX_CELLS = 120_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_DISTINCT_TEXTS = 3_000_000
MAX_SENSORS = 1000
MAX_COLUMNS = MAX_SENSORS + 24


def check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise TooLargeError(f"The upload has more than {limit:,} {what}. Send it in smaller pieces.")


def too_deep() -> TooLargeError:
    return TooLargeError(f"The JSON is nested more than {MAX_NESTING} deep. Send flat records.")
