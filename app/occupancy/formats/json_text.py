"""JSON and JSON Lines as Python objects. Long lists are parsed in pieces, to bound memory and free the GIL."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from occupancy.errors import InvalidInputError
from occupancy.formats.limits import MAX_JSON_TREE_BYTES, MAX_JSON_TREE_VALUES, MAX_LINE_BYTES, check_limit, too_deep
from occupancy.formats.upload import Report, quoted

PIECE_BYTES = 128 * 1024
_MAX_PIECE_BYTES = 8 * PIECE_BYTES
_LIST_START = re.compile(rb'\s*(\{\s*"(?:readings|records|rows|data)"\s*:\s*)?\[(?=\s*\{)')
_BETWEEN_RECORDS = re.compile(rb"\}\s*(,)\s*\{")
_TWO_LINES = re.compile(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\S")


class NotInPiecesError(Exception):
    """The list cannot be cut between its records, so it has to be parsed whole."""


def parse(text: bytes) -> Any:
    """NaN, which Python writes, is taken although JSON has no such word."""
    try:
        if len(text) <= _MAX_PIECE_BYTES:
            return from_json(text)
        check_limit(len(text), MAX_JSON_TREE_BYTES, "bytes of JSON that is not a plain list of records")
        check_limit(sum(map(text.count, (b",", b"[", b"{"))), MAX_JSON_TREE_VALUES, "JSON values")
        # The hook is Python code, so other requests get their turn during a long parse.
        return json.loads(text, object_hook=lambda record: record)
    except ValueError as error:
        if str(error).startswith("recursion limit"):
            raise too_deep() from None
        raise InvalidInputError(f"The body is not valid JSON in UTF-8: {error}.") from None


def is_lines(text: bytes) -> bool:
    return (b"\n" in text or b"\r" in text) and _TWO_LINES.match(text) is not None


def line_batches(text: bytes, report: Report) -> Iterator[list[Any]]:
    """A damaged line is reported, and stands as an empty record so that later rows keep their numbers."""
    start = number = 0
    while start < len(text):
        end = text.find(b"\n", start + PIECE_BYTES) + 1 or len(text)
        check_limit(end - start - PIECE_BYTES, MAX_LINE_BYTES, "bytes in one line")
        lines = text[start:end].splitlines()
        yield [_line(line, row, report) for row, line in enumerate(lines, number + 1)]
        start, number = end, number + len(lines)


def _line(line: bytes, number: int, report: Report) -> Any:
    try:
        return from_json(line)
    except ValueError:
        if line.strip():
            report.skip("the line is not valid JSON", 1, f"row {number}: {quoted(line.decode(errors='replace'))}")
        return {}


def list_batches(text: bytes) -> Iterator[list[Any]]:
    """A cut inside a string or a nested list leaves invalid JSON, so a piece that parses was cut between records."""
    opening = _LIST_START.match(text)
    if opening is None:
        raise NotInPiecesError
    start = opening.end()
    try:
        while cut := _BETWEEN_RECORDS.search(text, start + PIECE_BYTES, start + _MAX_PIECE_BYTES):
            yield from_json(b"[" + text[start : cut.start(1)] + b"]")
            start = cut.end(1)
        if len(text) - start > _MAX_PIECE_BYTES:
            raise NotInPiecesError
        rest = from_json(text[: opening.end()] + text[start:])
    except ValueError:
        raise NotInPiecesError from None
    if opening[1] and len(rest) > 1:
        raise NotInPiecesError
    yield next(iter(rest.values())) if opening[1] else rest
