"""JSON and JSON Lines as Python objects. Long lists are parsed in pieces, to bound memory and free the GIL."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import orjson
from pydantic_core import from_json

from occupancy.errors import InvalidInputError
from occupancy.formats.envelope import CHUNK_BYTES, whole_lines
from occupancy.formats.limits import Budget, too_deep

_LIST_START = re.compile(rb'\s*(\{[^\[{]{0,999}?"(?:readings|records|rows|data)"\s*:\s*)?\[(\s*\[)?(?=\s*\{)')
_BETWEEN_RECORDS = re.compile(rb"\}\s*(,)\s*\{")
_TWO_LINES = re.compile(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\S")


class NotInPiecesError(Exception):
    """The list cannot be cut between its records, so it has to be parsed whole."""


def parse(text: bytes) -> Any:
    """NaN, which Python writes, is taken although JSON has no such word."""
    try:
        # The hook is Python code, so other requests get their turn during a long parse.
        return from_json(text) if len(text) <= CHUNK_BYTES else json.loads(text, object_hook=lambda record: record)
    except ValueError as error:
        if str(error).startswith("recursion limit"):
            raise too_deep() from None
        raise InvalidInputError(f"This is not valid JSON: {error}.") from None


def memory_for(text: bytes) -> int:
    """About the most that this JSON takes while it is parsed and read."""
    return 4 * len(text) + 80 * (text.count(b",") + text.count(b"[")) + 250 * text.count(b"{")


def is_lines(head: bytes) -> bool:
    return (b"\n" in head or b"\r" in head) and _TWO_LINES.match(head) is not None


def outline(head: bytes) -> Any:
    """What a long list of records stands in, without the records: `[]`, `[[]]` or `{..., "data": []}`."""
    with suppress(ValueError):
        if (opening := _LIST_START.match(head)) and not (opening[1] and opening[2]):
            return from_json(opening[0] + (b"]}" if opening[1] else b"]]" if opening[2] else b"]"))
    raise NotInPiecesError


def line_batches(chunks: Iterable[bytes], budget: Budget) -> Iterator[list[Any]]:
    """A damaged line stays as its bytes."""
    for block in whole_lines(chunks):
        lines, records = block.split(b"\n")[:-1], None
        budget.spend(len(block) + 10 * len(lines))
        with suppress(ValueError):
            records = _loads(b"[" + b",".join(lines) + b"]")
        if records is None or len(records) != len(lines):
            budget.spend(60 * len(lines))
            records = list(map(_line, lines))
        yield records


def _loads(text: bytes) -> Any:
    try:
        return orjson.loads(text)
    except ValueError:
        return from_json(text)  # slower, but it takes NaN


def _line(line: bytes) -> Any:
    try:
        return from_json(line) if line.strip() else {}
    except ValueError:
        return line


def list_batches(chunks: Iterator[bytes], budget: Budget) -> Iterator[list[Any]]:
    """A cut inside a string or a nested list leaves invalid JSON, so a piece that parses was cut between records."""
    text = next(chunks)
    opening, around = _LIST_START.match(text), outline(text)
    assert opening
    before, after = (b"[[", b"]]") if opening[2] else (b"[", b"]")
    # Home Assistant's states nest objects, and many of those at once keep the garbage collector busy.
    reach = step = CHUNK_BYTES // 16 if opening[2] or b'"attributes"' in text[:1000] else CHUNK_BYTES * 15 // 16
    at = opening.end()
    for chunk in chain([b""], chunks):
        text, at = text[at:] + chunk, 0
        while at + reach < len(text):
            budget.spend(reach)
            for cut in islice(_BETWEEN_RECORDS.finditer(text, at + reach), 5):
                with suppress(ValueError):
                    yield _loads(before + text[at : cut.start(1)] + after)
                    at, reach = cut.end(1), step
                    break
            else:
                if (reach := reach * 3 // 2) > 3 * CHUNK_BYTES:
                    raise NotInPiecesError
    try:
        rest = _loads(opening[0] + text[at:])
    except ValueError:
        raise NotInPiecesError from None
    if opening[1] and len(rest) > len(around):
        raise NotInPiecesError
    yield rest[next(reversed(around))] if opening[1] else rest
