"""CSV and its kin, in UTF-8: any of four delimiters, and rows of uneven length."""

import csv
import io
import re
import sys
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from occupancy.formats.header_row import SEARCHED_ROWS, Header, find_header, missing_header
from occupancy.formats.headings import Role, has_role
from occupancy.formats.limits import MAX_COLUMNS, MAX_LINE_BYTES, MAX_ROWS, MIB, check_limit
from occupancy.formats.moments import parse_moment
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import Table, TableBuilder
from occupancy.formats.upload import Report, quoted

_DELIMITERS = ",;\t|"
_BLOCK_BYTES = 2 * MIB
_MAX_CELL_LINES = 20
# Arrow takes 55 MiB to load, which the pieces that hubs send do not repay. Once loaded, it wins much sooner.
_WORTH_LOADING_ARROW = 300 * 1024
_WORTH_USING_ARROW = 16 * 1024
_BATCH_ROWS = 1000
_TOO_LONG = "the row has more cells than the header; a decimal comma or a comma in a name needs quotes"
_FILLED_LINE = re.compile(rb"[^\s,;|]")


def read_delimited(text: bytes, options: ReadOptions) -> Table:
    if b"\n" not in text[:MAX_LINE_BYTES]:
        text = text.replace(b"\r", b"\n")
    check_limit(text.count(b"\n") if len(text) > MAX_ROWS else 0, MAX_ROWS, "rows")
    first = _FILLED_LINE.search(text)
    start = text.rfind(b"\n", 0, first.start()) + 1 if first else 0
    lines = _first_lines(text, start)
    delimiter, header, line_count = _dialect(lines)
    first_row = text.count(b"\n", 0, start) + line_count + 1
    start += sum(map(len, lines[:line_count]))

    builder, report, unread_rows = TableBuilder(header), Report(), array("i")
    for block in _blocks(text, start):
        if len(text) > (_WORTH_USING_ARROW if "pyarrow" in sys.modules else _WORTH_LOADING_ARROW):
            from occupancy.formats import arrow_csv

            if arrow_csv.add_block(builder, block, delimiter, options):
                continue
        rows = _rows(block.decode(errors="replace"), delimiter)
        while batch := list(islice(rows, _BATCH_ROWS)):
            if set(map(len, batch)) != {len(header)}:
                # A short row is padded. In a long one, nothing shows which cell is the extra one.
                for at, row in enumerate(batch):
                    if "".join(row[len(header) :]).strip():
                        line = first_row + builder.rows + at
                        report.skip(_TOO_LONG, 1, f"row {line}: {quoted(delimiter.join(row[:30]))}")
                        unread_rows.append(builder.rows + at)
                        row.clear()
                    batch[at] = row[: len(header)] + [""] * (len(header) - len(row))
            builder.add_batch(batch)
    table = builder.build("csv")
    table.first_row, table.delimiter, table.report = first_row, delimiter, report
    table.unread_rows = unread_rows
    return table


def _first_lines(text: bytes, start: int) -> list[bytes]:
    head = text[start : start + MAX_LINE_BYTES]
    lines = list(islice(io.BytesIO(head), SEARCHED_ROWS))
    if sum(map(len, lines)) == MAX_LINE_BYTES:
        check_limit(len(lines.pop()) + 1, MAX_LINE_BYTES, "bytes in one line")  # the last one was cut
    return lines


def _dialect(lines: list[bytes]) -> tuple[str, list[str], int]:
    """The delimiter, the column names, and the number of lines before the data."""
    texts = [line.decode(errors="replace") for line in lines]
    head = "".join(texts)
    found: list[tuple[tuple[bool, bool, bool, int, int], str, Header, list[list[str]], list[int]]] = []
    for delimiter in [each for each in _DELIMITERS if each in head] or [","]:
        reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
        rows, ends = [], []
        try:
            for row in reader:
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:
            pass  # the header may well be above the damage
        check_limit(min(map(len, rows), default=0), MAX_COLUMNS, "columns")
        if header := find_header(rows):
            width = len(header.names)
            alike = sum(len(row) == width for row in rows[header.first_data_row :])
            merit = (width > 1 and alike > 0, header.merit[0], width > 1, alike, width)
            found.append((merit, delimiter, header, rows, ends))
    if not found:
        raise missing_header()
    _, delimiter, header, rows, ends = max(found, key=lambda each: each[0])
    data = [row for row in rows[header.first_data_row :] if any(row)]
    is_title = len(header.names) == 1 and not has_role(header.names[0], Role.TIME)
    if is_title and any(parse_moment(re.split("[,;\t|]", row[0])[0]) for row in data[:3]):
        raise missing_header()
    names = ["", *header.names] if _has_row_names(header.names, data) else header.names
    return delimiter, names, ends[header.first_data_row - 1]


def _has_row_names(names: list[str], rows: list[list[str]]) -> bool:
    """R writes a number before each row, with no heading for it. A decimal comma also gives one cell too many."""
    if not rows or any(len(row) != len(names) + 1 or not row[0].strip().isdigit() for row in rows):
        return False
    if has_role(names[0], Role.TIME):
        return all(len(row[0]) < 9 for row in rows)
    return any(row[-1].strip() for row in rows) and [row[0] for row in rows] == [str(n + 1) for n in range(len(rows))]


def _blocks(text: bytes, start: int) -> Iterator[bytes]:
    """Whole lines. Each block is parsed alone, which bounds both memory and the reach of a stray quote."""
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        check_limit(end - start - _BLOCK_BYTES, MAX_LINE_BYTES, "bytes in one line")
        yield text[start:end]
        start = end


def _rows(block: str, delimiter: str) -> Iterator[list[str]]:
    """A quoted cell may span a few lines, unless that would swallow rows: then its quote is a stray one."""
    lines = io.StringIO(block.replace("\r\r\n", "\n"), newline="").readlines()
    done = 0

    def unread() -> Iterator[str]:
        at = done
        while at < len(lines) and at - done < _MAX_CELL_LINES:
            yield lines[at]
            at += 1

    while done < len(lines):
        start, reader = done, csv.reader(unread(), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):  # a cell past the csv module's size limit
            for row in reader:
                end = start + reader.line_num
                if end - done > 1 and _swallows_rows(lines[done:end], delimiter):
                    break
                done = end
                yield row
        if done < len(lines):
            yield [cell.strip('"\r\n') for cell in lines[done].split(delimiter, MAX_COLUMNS)]
            done += 1


def _swallows_rows(lines: list[str], delimiter: str) -> bool:
    if len(lines) == _MAX_CELL_LINES or sum(line.count('"') for line in lines) % 2:
        return True
    return any(parse_moment(cell) for line in lines[1:] for cell in line.split(delimiter, 4)[:4]) and all(
        line.count(delimiter) == lines[0].count(delimiter) for line in lines
    )
