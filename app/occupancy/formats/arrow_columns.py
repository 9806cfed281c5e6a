"""Arrow's arrays as columns. Arrow takes 35 MiB, so this module is imported only when it is needed."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]

from occupancy.formats.moments import ISO_INSTANT, ISO_LOCAL
from occupancy.formats.table import COMMA_NUMBER, LOCAL_TIME, NUMBER, UTC_TIME, Column, spread

# Arrow's own allocator keeps what it has freed, which a small machine cannot spare.
pa.set_memory_pool(pa.system_memory_pool())

_TYPES = {UTC_TIME: pa.timestamp("ns", "UTC"), LOCAL_TIME: pa.timestamp("ns"), NUMBER: pa.float64()}
_FORMS = {UTC_TIME: re.compile(ISO_INSTANT), LOCAL_TIME: re.compile(ISO_LOCAL), NUMBER: re.compile(r"[-.\d]+")}
_FEW = 64  # fewer distinct texts than this are quicker to read one by one


def column_of(cells: pa.Array, holds_words: bool, point_is_decimal: bool) -> Column:
    if pa.types.is_timestamp(cells.type):
        code = UTC_TIME if cells.type.tz else LOCAL_TIME
        times = _view(cells.cast(pa.timestamp("ns", cells.type.tz)), np.int64) // 1_000_000
        return Column(_codes(cells, code), times.astype(np.float64))
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type):
        return Column(_codes(cells, NUMBER), _view(cells.cast(pa.float64(), safe=False), np.float64))
    if cells.null_count == len(cells):
        return Column.blank(len(cells))
    cells = cells if cells.type == pa.string() else cells.cast(pa.string())
    filled = cells.drop_null() if cells.null_count else cells
    # A cast goes on past its first failure, slowly, so a few cells are tried first.
    sample = [] if holds_words else [filled[row].as_py() for row in spread(range(len(filled)))]
    for code, form in _FORMS.items():
        if sample and all(map(form.fullmatch, sample)) and (code != NUMBER or point_is_decimal):
            if code == LOCAL_TIME and pc.min(pc.binary_length(cells)).as_py() <= len("2026-12-24"):
                break  # the cast would make a date alone look like midnight
            with suppress(pa.ArrowInvalid):
                typed = column_of(cells.cast(_TYPES[code]), False, True)
                return Column(typed.codes, typed.numbers, written=sample if code == UTC_TIME else ())
    return _by_distinct(cells, holds_words, point_is_decimal)


def _by_distinct(cells: pa.Array, holds_words: bool, point_is_decimal: bool) -> Column:
    encoded = cells.dictionary_encode(null_encoding="encode")
    distinct, rows = encoded.dictionary, _view(encoded.indices, np.int32)
    codes, numbers, left = np.zeros(len(distinct), np.int32), np.zeros(len(distinct)), _is_filled(distinct)
    if not holds_words and len(distinct) > _FEW:
        distinct = pc.ascii_trim_whitespace(distinct)
        # 1.234 and 1,234 are left as text wherever they might be thousands.
        certain = ~_matches(distinct, r"^-?[1-9]\d{0,2}%s\d{3}$" % ("," if point_is_decimal else "[.,]"))
        for code, pattern in ((NUMBER, r"^-?\d{1,99}(\.\d+)?$"), (COMMA_NUMBER, r"^-?\d{1,99},\d+$")):
            if (chosen := left & certain & _matches(distinct, pattern)).any():
                converted = pc.replace_substring(_select(distinct, chosen), ",", ".").cast(pa.float64())
                codes[chosen], numbers[chosen], left = code, _view(converted, np.float64), left & ~chosen
    words = Column.of(_select(distinct, left).to_pylist())
    codes[left] = words.codes
    return Column(codes.take(rows), numbers.take(rows), words.texts)


def _codes(cells: pa.Array, code: int) -> Any:
    return _is_filled(cells) * np.int32(code) if cells.null_count else np.full(len(cells), code, np.int32)


# The four below go through buffers, because Arrow's own conversions import pandas wherever it is installed.
def _view(array: pa.Array, dtype: type[np.generic]) -> Any:
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def _is_filled(array: pa.Array) -> Any:
    return _view(array.is_valid().cast(pa.uint8()), np.bool_)


def _matches(texts: pa.Array, pattern: str) -> Any:
    return _view(pc.match_substring_regex(texts, pattern).cast(pa.uint8()), np.bool_)


def _select(array: pa.Array, rows: Any) -> pa.Array:
    bits = pa.py_buffer(np.packbits(rows, bitorder="little"))
    return array.filter(pa.Array.from_buffers(pa.bool_(), len(rows), [None, bits]))
