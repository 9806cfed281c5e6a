"""CSV and its kin: four delimiters or aligned columns, rows of uneven length, and stray quotes. Arrow parses them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from io import StringIO
from itertools import chain, repeat, zip_longest

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats.header_row import SEARCHED_ROWS, Header, find_header, missing_header
from occupancy.formats.headings import holds_words
from occupancy.formats.limits import MAX_COLUMNS, Budget, check_limit
from occupancy.formats.moments import is_moment
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import PIECE_CELLS, Column, Table
from occupancy.formats.upload import quoted

_MAX_CELL_LINES = 20
_TOO_LONG = "the row has more cells than the header; a decimal comma or a comma in a name needs quotes"
_TOO_SHORT = "the row has fewer cells than the header, and spaces do not show which is missing"
_FILLED_LINE = re.compile(rb"[^\s,;|]")
_QUOTED_COMMA = re.compile(rb'"[-0-9.]+,[0-9]')
# Ways to turn columns that are parted by white space into ones parted by single tabs.
_MARGINS, _GAPS = (rb"(?m)^[ \t]+|(?<![ \t])[ \t]+$", b""), (rb"[ \t]+", b"\t")
_WITHIN_TIMES = (rb"(?i)(?<=\d)\t(?=\d\d?:\d\d|[ap]m\b|[-+]\d\d:?00\b)", b" ")
_SPACINGS = ((_MARGINS, (rb"[ \t]{2,}", b"\t")), (_MARGINS, _GAPS, _WITHIN_TIMES), (_MARGINS, _GAPS))


@dataclass(frozen=True, slots=True)
class _Dialect:
    delimiter: str
    spacing: tuple[tuple[bytes, bytes], ...] = ()

    def tidied(self, block: bytes) -> bytes:
        if b'"' in block and b' "' in block and not self.spacing:
            return re.sub(b'(%s) +(?=")' % re.escape(self.delimiter.encode()), rb"\1", block)
        return reduce(lambda text, change: re.sub(change[0], change[1], text), self.spacing, block)


def delimited_pieces(
    blocks: Iterable[bytes], options: ReadOptions, budget: Budget, first_row: int = 1
) -> Iterator[Table]:
    """Each block is parsed alone, which bounds both memory and the reach of a stray quote."""
    header = None
    for block in blocks:
        if header is None:
            if (filled := _FILLED_LINE.search(block)) is None:
                first_row += block.count(b"\n")
                continue
            start = block.rfind(b"\n", 0, filled.start()) + 1
            dialect, header = _dialect(block[start:].split(b"\n", SEARCHED_ROWS)[:-1], budget)
            first_row += block.count(b"\n", 0, start) + header.first_data_row
            block = block[start:].split(b"\n", header.first_data_row)[-1]
        budget.spend(len(block) * len(dialect.spacing))
        for part in _cut(dialect.tidied(block), PIECE_CELLS // (len(header.names) + 3)):
            table = Table("csv", list(header.names), [], first_row, dialect.delimiter, zone=header.zone)
            _fill(table, part, bool(dialect.spacing), header.has_remarks, options, budget)
            first_row += len(table)
            yield table


def _dialect(lines: list[bytes], budget: Budget) -> tuple[_Dialect, Header]:
    """The way of splitting the first lines that gives the best header, with rows like it below."""
    head, found, complete = b"\n".join([*lines, b""]), list[tuple[tuple[int, ...], _Dialect, Header]](), False
    plain = [_Dialect(each) for each in ",;\t|" if each.encode() in head] or [_Dialect(",")]
    for dialect in (*plain, *(_Dialect("\t", spacing) for spacing in _SPACINGS)):
        # Tabs that fit only some rows may be aligned ones.
        fitting = {each.delimiter for merit, each, _ in found if merit[0]}
        if dialect.spacing and fitting and (complete or fitting != {"\t"} or dialect.spacing != _SPACINGS[0]):
            break
        budget.spend(10 * len(head))
        reader = csv.reader(StringIO(dialect.tidied(head).decode()), delimiter=dialect.delimiter)
        rows, ends = [], [0]
        with suppress(csv.Error):  # the header may well be above the damage
            for row in reader:
                rows.append(row[: MAX_COLUMNS + 1])
                ends.append(reader.line_num)
        check_limit(min(map(len, rows), default=0), MAX_COLUMNS, "columns")
        if header := find_header(rows):
            width, data = len(header.names), [row for row in rows[header.first_data_row :] if any(row)]
            alike = sum(len(row) == width or (header.has_remarks and len(row) > width) for row in data)
            complete = width > 1 and alike >= 0.9 * len(data) and all(header.names[1:])
            # White space parts columns only if that gives a table of times: a name or a value may hold spaces too.
            if not dialect.spacing or (complete and any(map(_starts_timed, data[:3]))):
                merit = (width > 1 and alike > 0, header.is_named, width > 1, alike, width)
                found.append((merit, dialect, header._replace(first_data_row=ends[header.first_data_row])))
    if not found:
        raise missing_header()
    _, dialect, header = max(found, key=lambda each: each[0])
    check_limit(len(header.names), MAX_COLUMNS, "columns")
    return dialect, header


def _starts_timed(row: list[str]) -> bool:
    return any(is_moment(cell) or (len(cell) >= 10 and cell[:10].isdecimal()) for cell in row[:4])


def _cut(block: bytes, rows: int) -> Iterator[bytes]:
    """Short rows under a wide header are many more cells than they are bytes."""
    if (
        len(block) > rows
        and _count_lines(block) > rows
        and (middle := block.rfind(b"\n", 0, len(block) // 2) + 1 or block.find(b"\n") + 1)
    ):
        yield from _cut(block[:middle], rows)
        yield from _cut(block[middle:], rows)
    elif block:
        yield block


def _count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))  # several times as quick as bytes.count


def _fill(table: Table, block: bytes, spaced: bool, has_remarks: bool, options: ReadOptions, budget: Budget) -> None:
    from occupancy.formats.arrow_columns import TEXT, column_of, parse_csv, type_of

    mark, width, has_quotes = table.delimiter.encode(), len(table.header), b'"' in block
    has_no_commas = mark == b"," and not (has_quotes and _QUOTED_COMMA.search(block))
    decimal = options.decimal_mark or ("." if has_no_commas else None)
    # A few rows show the types, and the width: Home Assistant's rows are mostly shorter than its header.
    starts = (block.rfind(b"\n", 0, len(block) * step // 8) + 1 for step in range(9))
    rows = (
        block[at : block.find(b"\n", at)].decode().split(table.delimiter, width) for at in starts if at < len(block)
    )
    samples = [[cell.strip('"') for cell in cells if cell] for cells in zip_longest(*rows)][:width]
    samples += [[]] * (width - len(samples) if spaced else 0)
    types = [
        TEXT if holds_words(heading) else type_of(sample, decimal == ".", typed_by_parser=True)
        for heading, sample in zip(table.header, samples, strict=False)
    ]
    parsed = parse_csv(block, mark, types)
    parsed = parse_csv(block, mark, [TEXT] * len(types)) if parsed is None else parsed
    if parsed is None or (has_quotes and parsed.num_rows != _count_lines(block)):
        lines = _with_closed_quotes(block.split(b"\n")[:-1], mark) if has_quotes else block.split(b"\n")[:-1]
        budget.spend(200 * len(lines) + len(block))
        uneven: dict[int, int] = {}
        parse_csv(b"\n".join([*lines, b""]), mark, [TEXT] * width, uneven)
        unread = table.unread_rows = []
        for row, cells in uneven.items():
            line = mark.join(lines[row].split(mark)[:width]) if has_remarks else lines[row].rstrip(mark + b" ")
            missing = width - min(cells, width) if has_remarks else width - cells + lines[row].count(mark, len(line))
            if missing < 0 or (missing and spaced):  # nothing shows which cell is the odd one
                example = f"row {table.first_row + row}: {quoted(lines[row].decode())}"
                table.report.skip(_TOO_LONG if missing < 0 else _TOO_SHORT, 1, example)
                unread.append(row)
                line, missing = b"", width - 1
            lines[row] = line + mark * missing
        parsed = parse_csv(b"\n".join([*lines, b""]), mark, [TEXT] * width, {})
    if parsed is None:
        raise InvalidInputError(f"The rows from {table.first_row} on cannot be read as CSV. Check their quotes.")
    for heading, cells, sample in zip(table.header, parsed.columns, chain(samples, repeat([])), strict=False):
        array = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
        table.columns.append(column_of(array, holds_words(heading), decimal, sample))
    table.columns += [Column.blank(parsed.num_rows) for _ in table.header[len(table.columns) :]]


def _with_closed_quotes(lines: list[bytes], mark: bytes) -> list[bytes]:
    """One line a row. A quoted cell may span a few lines, unless that would swallow rows: then its quote is stray."""
    cell = rb'(?:"(?:[^"]|"")*+"|(?!"))[^%s]*+' % re.escape(mark)
    is_closed = re.compile(rb"%s(?:%s%s)*+" % (cell, re.escape(mark), cell)).fullmatch
    rows, at = [], 0
    while at < len(lines):
        line, end = lines[at], at + 1
        if b'"' in line and not is_closed(line):
            ends = range(at + 2, min(at + _MAX_CELL_LINES, len(lines)) + 1)
            end = next((end for end in ends if is_closed(b" ".join(lines[at:end]))), at + 1)
            cells = [each.decode().split(mark.decode()) for each in lines[at:end]]
            if end == at + 1 or (len(set(map(len, cells))) == 1 and any(map(_starts_timed, cells[1:]))):
                line, end = line.replace(b'"', b""), at + 1
            else:
                line = b" ".join(lines[at:end])
        rows.append(line)
        at = end
    return rows
