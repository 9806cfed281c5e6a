"""The quick way through a large CSV. Arrow releases the GIL, and is loaded only when this module is."""

import re

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from pyarrow import csv

from occupancy.formats.headings import Role, has_role
from occupancy.formats.moments import ISO_LOCAL, ISO_OFFSET
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import (
    BLANK,
    COMMA_NUMBER,
    LOCAL_TIME,
    NUMBER,
    UTC_TIME,
    Codes,
    ColumnBuilder,
    TableBuilder,
)
from occupancy.readings import Values

# Arrow's own allocator keeps what it has freed, which a small machine cannot spare.
pa.set_memory_pool(pa.system_memory_pool())

_WORD_ROLES = (Role.SENSOR, Role.DEVICE, Role.UNIT, Role.DEVICE_CLASS, Role.PLACE, Role.QUANTITY)
_TYPES = {LOCAL_TIME: pa.timestamp("ns"), UTC_TIME: pa.timestamp("ns", "UTC")}
_QUOTED_COMMA = re.compile(rb'"[-0-9.]+,[0-9]')
_DATE_LENGTH = len("2026-12-24")
_FEW = 64  # fewer distinct texts than this are quicker to read one by one


def add_block(builder: TableBuilder, block: bytes, delimiter: str, options: ReadOptions) -> bool:
    """False, with nothing added, unless all rows are plain and of one length."""
    first_line = block[: block.find(b"\n") + 1 or None]
    names = [str(index) for index in range(min(first_line.count(delimiter.encode()) + 1, len(builder.columns)))]
    has_quotes = b'"' in block
    if has_quotes and f'{delimiter} "'.encode() in block:
        return False
    try:
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(delimiter=delimiter, quote_char=has_quotes and '"', ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return False
    if has_quotes and table.num_rows != block.count(b"\n") + (not block.endswith(b"\n")):
        return False
    start = builder.add_rows(table.num_rows)
    has_no_commas = delimiter == "," and not (has_quotes and _QUOTED_COMMA.search(block))
    point_is_decimal = options.decimal_mark == "." or (has_no_commas and options.decimal_mark is None)
    for heading, column, chunks in zip(builder.header, builder.columns, table.columns, strict=False):
        cells = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        holds_words = has_role(heading, *_WORD_ROLES)
        whole = None if holds_words else _all_alike(cells, point_is_decimal)
        column.put(start, *(whole or _by_distinct(cells, column, holds_words, point_is_decimal)))
    return True


def _all_alike(cells: pa.Array, point_is_decimal: bool) -> tuple[Codes | int, Values] | None:
    """A column of only numbers, or only ISO times, is converted in one call."""
    probe = (cells.drop_null() if cells.null_count else cells).slice(0, 8)
    for code in (NUMBER, LOCAL_TIME, UTC_TIME) if point_is_decimal else (LOCAL_TIME, UTC_TIME):
        # A cast goes on past its first failure, slowly, so a few cells are tried first.
        if _cast(probe, code) is not None and (numbers := _cast(cells, code)) is not None:
            if code == LOCAL_TIME and (pc.min(pc.binary_length(cells)).as_py() or 0) <= _DATE_LENGTH:
                return None  # the cast would make a date alone look like midnight
            return (np.where(_is_filled(cells), code, BLANK).astype(np.int32) if cells.null_count else code), numbers
    return None


def _by_distinct(
    cells: pa.Array, column: ColumnBuilder, holds_words: bool, point_is_decimal: bool
) -> tuple[Codes, Values | None]:
    encoded = cells.dictionary_encode(null_encoding="encode")
    distinct, rows = encoded.dictionary, _view(encoded.indices, np.int32)
    codes, numbers = np.zeros(len(distinct), np.int32), np.zeros(len(distinct))
    left = _is_filled(distinct)
    if not holds_words and len(distinct) > _FEW:
        distinct = pc.ascii_trim_whitespace(distinct)
        # 1.234 and 1,234 are left as text wherever they might be thousands.
        doubt = r"^-?[1-9]\d{0,2},\d{3}$" if point_is_decimal else r"^-?[1-9]\d{0,2}[.,]\d{3}$"
        certain = ~_matches(distinct, doubt)
        for code, pattern in (
            (NUMBER, r"^-?\d+(\.\d+)?$"),
            (COMMA_NUMBER, r"^-?\d+,\d+$"),
            (UTC_TIME, f"^{ISO_LOCAL}{ISO_OFFSET}$"),
            (LOCAL_TIME, f"^{ISO_LOCAL}$"),
        ):
            if left.sum() > _FEW and (chosen := left & certain & _matches(distinct, pattern)).any():
                texts = _select(distinct, chosen)
                converted = _cast(pc.replace_substring(texts, ",", ".") if code == COMMA_NUMBER else texts, code)
                if converted is not None:
                    codes[chosen], numbers[chosen], left = code, converted, left & ~chosen
    has_numbers = codes.any()
    codes[left] = column.encode(_select(distinct, left).to_pylist())
    return codes.take(rows), numbers.take(rows) if has_numbers else None


def _cast(cells: pa.Array, code: int) -> Values | None:
    try:
        converted = cells.cast(_TYPES.get(code, pa.float64()))
    except pa.ArrowInvalid:
        return None
    return (
        (_view(converted, np.int64) // 1_000_000).astype(np.float64) if code in _TYPES else _view(converted, np.float64)
    )


# The four below go through buffers, because Arrow's own conversions import pandas wherever it is installed.
def _view(array: pa.Array, dtype: type[np.generic]) -> np.ndarray:
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def _is_filled(array: pa.Array) -> np.ndarray:
    return _view(array.is_valid().cast(pa.uint8()), np.bool_)


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return _view(pc.match_substring_regex(texts, pattern).cast(pa.uint8()), np.bool_)


def _select(array: pa.Array, rows: np.ndarray) -> pa.Array:
    bits = pa.py_buffer(np.packbits(rows, bitorder="little"))
    return array.filter(pa.Array.from_buffers(pa.bool_(), len(rows), [None, bits]))
