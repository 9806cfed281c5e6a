"""CSV parsed by Arrow, and Arrow's arrays as columns. Arrow takes 35 MiB, so import this only when needed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from pyarrow import csv

from occupancy.formats.moments import ISO_INSTANT, ISO_LOCAL
from occupancy.formats.table import COMMA_NUMBER, LOCAL_TIME, NUMBER, UTC_TIME, Column, spread

# Arrow's own allocator keeps what it has freed, which a small machine cannot spare.
pa.set_memory_pool(pa.system_memory_pool())
# To make a parse interruptible, Arrow starts a thread for each one. That takes longer than parsing a small table.
pa.enable_signal_handlers(False)

TEXT, _LOCAL = pa.string(), pa.timestamp("ns")
_FORMS = {
    pa.float64(): re.compile(r"-?[0-9]+(?:\.[0-9]+)?"),
    pa.timestamp("ns", "UTC"): re.compile(ISO_INSTANT),
    _LOCAL: re.compile(ISO_LOCAL),
}
_PLAINLY_FRACTIONAL = re.compile(r"-?[0-9]+[.,](?![0-9]{3}$)[0-9]*[1-9][0-9]*")
_FEW = 64  # fewer distinct texts than this are quicker to read one by one
_THREAD_BYTES = 256 * 1024


def parse_csv(block: bytes, delimiter: bytes, types: list[Any], uneven: dict[int, int] | None = None) -> Any:
    """None unless all rows fit the types. Or else `uneven` takes the number of cells of each row of another width."""

    def note(row: Any) -> str:
        assert uneven is not None
        uneven[row.number - 1] = row.actual_columns
        return "skip"

    names, has_quotes = list(map(str, range(len(types)))), b'"' in block
    threads = uneven is None and not has_quotes and len(block) > _THREAD_BYTES
    with suppress(pa.ArrowInvalid):
        return csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(
                column_names=names, use_threads=threads, block_size=_THREAD_BYTES if threads else len(block) + 1
            ),
            csv.ParseOptions(
                delimiter=delimiter.decode(),
                quote_char=has_quotes and '"',
                ignore_empty_lines=False,
                invalid_row_handler=None if uneven is None else note,
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=dict(zip(names, types, strict=True)),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    return None


def type_of(sample: Sequence[str], point_is_decimal: bool, typed_by_parser: bool = False) -> Any:
    """Of a column with these cells. The parser is not given local times: it would take a date alone for midnight."""
    kind = next((kind for kind, form in _FORMS.items() if sample and all(map(form.fullmatch, sample))), TEXT)
    return TEXT if (kind == pa.float64() and not point_is_decimal) or (kind == _LOCAL and typed_by_parser) else kind


def column_of(cells: pa.Array, holds_words: bool, mark: str | None, sample: Sequence[str] = ()) -> Column:
    """mark: the decimal mark, if it is known. sample: some of its cells as they were written."""
    if pa.types.is_timestamp(cells.type):
        code = UTC_TIME if cells.type.tz else LOCAL_TIME
        times = _view(cells if cells.type.unit == "ns" else cells.cast(pa.timestamp("ns", cells.type.tz)), np.int64)
        return Column(_codes(cells, code), (times // 1_000_000).astype(np.float64), written=sample)
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type):
        return Column(
            _codes(cells, NUMBER),
            _view(cells if cells.type == pa.float64() else cells.cast(pa.float64(), safe=False), np.float64),
        )
    if cells.null_count == len(cells):
        return Column.blank(len(cells))
    cells = cells if cells.type == pa.string() else cells.cast(pa.string())
    # A cast goes on past its first failure, slowly, so a few cells are looked at first.
    sample = sample or [text for row in spread(range(len(cells))) if (text := cells[row].as_py())]
    kind = TEXT if holds_words else type_of(sample, mark == ".")
    if kind != TEXT and (kind != _LOCAL or pc.min(pc.binary_length(cells)).as_py() > len("2026-12-24")):
        with suppress(pa.ArrowInvalid):
            return column_of(cells.cast(kind), False, mark, sample)
    holds_words = holds_words or (bool(sample) and all(":" in text for text in sample))
    numbers = None if holds_words or mark == "." else _with_one_mark(cells, mark)
    return numbers or _by_distinct(cells, holds_words, mark == ".")


def _with_one_mark(cells: pa.Array, mark: str | None) -> Column | None:
    """None unless all are plain numbers, and one of the first shows that their one mark cannot be that of thousands."""
    if len(cells) <= _FEW or len(distinct := cells[: 4 * _FEW].unique().drop_null()) <= _FEW:
        return None
    validity, offsets, data = cells.buffers()
    text = data.to_pybytes()
    marks = text.translate(None, b"-0123456789")
    if marks and not (
        (first := marks[:1]) in (b"," if mark else b".,")
        and marks.count(first) == len(marks)
        and any(map(_PLAINLY_FRACTIONAL.fullmatch, distinct[:_FEW].to_pylist()))
    ):
        return None
    with suppress(pa.ArrowInvalid):
        pointed = [validity, offsets, pa.py_buffer(text.replace(b",", b"."))]
        numbers = pa.Array.from_buffers(TEXT, len(cells), pointed, offset=cells.offset).cast(pa.float64())
        return Column(_codes(cells, COMMA_NUMBER if b"," in marks else NUMBER), _view(numbers, np.float64))
    return None


def _by_distinct(cells: pa.Array, holds_words: bool, point_is_decimal: bool) -> Column:
    encoded = cells.dictionary_encode(null_encoding="encode")
    distinct, rows = encoded.dictionary, _view(encoded.indices, np.int32)
    if holds_words or len(distinct) <= _FEW:
        return Column.of_texts([text or "" for text in distinct.to_pylist()], rows)
    codes, numbers, left = np.zeros(len(distinct), np.int32), np.zeros(len(distinct)), _is_filled(distinct)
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
