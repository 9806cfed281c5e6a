"""From a file or a request's body to an Upload. The format is told from the bytes, as hubs rarely declare it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from io import BytesIO
from typing import IO, TypeAlias
from urllib.parse import parse_qsl

import numpy as np

from occupancy.errors import InvalidInputError, UnavailableError
from occupancy.formats import envelope, influx
from occupancy.formats.delimited import delimited_pieces
from occupancy.formats.json_reader import read_json
from occupancy.formats.limits import MAX_SENSORS, Budget, check_limit
from occupancy.formats.options import ReadOptions
from occupancy.formats.records import read_records
from occupancy.formats.table import peeked
from occupancy.formats.table_reader import read_table
from occupancy.formats.upload import NO_TIME, Report, Upload, quoted
from occupancy.readings import Readings, Vectors, iso_time, merge_readings

Body: TypeAlias = bytes | IO[bytes]

_MESSAGE_BYTES = 16 * 1024  # JSON so short needs no budget
_JSON = re.compile(rb'\s*(?:\{|\[\s*(?:[\[\]{"]|[-0-9][-0-9.,\s]*\]|$))')
_FORM = re.compile(rb"[^\s=&,;]++=[^\n=&]*+(?:&[^\s=&]++=[^\n=&]*+)*+\s*")
# Text copied from a page or a note: a Markdown fence, or comments before JSON.
_PREAMBLE = re.compile(rb"\s{0,99}```[a-z]*\r?\n|(?:(?://|#|/\*)[^\n]*\n){1,60}(?=\{|\[\s*[\[{])")
_FILE_NAME = re.compile(rb"[^\r\n]{1,255}\.(?:csv|tsv|txt|jsonl?|xlsx|gz)", re.IGNORECASE)


def read_upload(body: Body, options: ReadOptions) -> Upload:
    """Raises InvalidInputError if the body is ambiguous or holds nothing usable, and TooLargeError past a limit."""
    if options.content_encoding and options.content_encoding.strip().lower() not in ("gzip", "x-gzip", "identity"):
        raise InvalidInputError(f"Content-Encoding {quoted(options.content_encoding)} is not supported. Use gzip.")
    if isinstance(body, bytes) and len(body) <= _MESSAGE_BYTES and _JSON.match(body):
        return usable(read_json([body].__iter__, body, options, Budget(limited=False)), options)
    file = BytesIO(body) if isinstance(body, bytes) else body
    with ExitStack() as closing:
        closing.enter_context(disk_failures())
        budget = options.budget or closing.enter_context(Budget())
        budget.admit(file)
        options = replace(options, budget=budget)
        if not (options.content_type or "").lower().startswith("multipart/"):
            return usable(_read_file(file, options, budget), options)
        files = envelope.form_files(envelope.unpacked(file, budget), options.content_type or "", closing)
        return usable(_combined(((name, _read_file(each, options, budget)) for name, each in files), budget), options)


@contextmanager
def disk_failures() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnavailableError(f"A large upload needs room on disk while it is read: {error.strerror}.") from error


def usable(upload: Upload, options: ReadOptions) -> Upload:
    if _is_empty(upload) and not (options.times_suffice and (upload.row_times != NO_TIME).any()):
        raise InvalidInputError(f"The upload holds no usable reading: {_why_empty(upload)}")
    return upload


def _read_file(file: IO[bytes], options: ReadOptions, budget: Budget) -> Upload:
    start = next(envelope.unpacked(file, budget, 4), b"")
    if start == b"PK\x03\x04":
        from occupancy.formats.workbook import read_sheets

        sheets = read_sheets(envelope.unpacked(file, budget), budget)
        return _combined(((name, read_table(pieces, options, "xlsx")) for name, pieces in sheets), budget)
    if start == b"\xd0\xcf\x11\xe0":
        raise InvalidInputError("The workbook is an old .xls file, or has a password. Save it as xlsx or CSV.")
    (head, *more), text = peeked(lambda: _text(file, budget), 2)
    if _JSON.match(head):
        return read_json(text, head, options, budget)
    if not more and (not head or head.isspace()):
        raise InvalidInputError("This file is empty.")
    if influx.is_csv(head) or influx.is_line_protocol(head):
        pieces = influx.csv_pieces if influx.is_csv(head) else influx.line_pieces
        return read_table(lambda: pieces(envelope.whole_lines(text()), options, budget), options, "influxdb")
    if len(head) < 65_536 and _FORM.fullmatch(head):
        return read_records([dict(parse_qsl(head.decode().strip(), keep_blank_values=True))], "form", options)
    if _FILE_NAME.fullmatch(head):
        raise InvalidInputError("This is only the name of a file. If curl sent it, put @ before the name.")
    if len(head) > 60 and not more and b"\n" not in head and b"\r" not in head:
        raise InvalidInputError("This file is one single line. If curl sent it, use --data-binary: -d drops line ends.")
    return read_table(lambda: delimited_pieces(envelope.whole_lines(text()), options, budget), options)


def _text(file: IO[bytes], budget: Budget) -> Iterator[bytes]:
    chunks = envelope.as_utf8(envelope.unpacked(file, budget))
    head = next(chunks, b"")
    if preamble := _PREAMBLE.match(head):
        head = b"\n" * preamble[0].count(b"\n") + head[preamble.end() :]
    for chunk in chunks:
        yield head
        head = chunk
    yield head.rstrip().removesuffix(b"```") if preamble else head


def _combined(named_parts: Iterable[tuple[str, Upload]], budget: Budget) -> Upload:
    """Several files or sheets as one upload."""
    parts = list(named_parts)
    if len(parts) <= 1:
        return parts[0][1] if parts else Upload("", {})
    has_times = any(part.readings or part.rooms or len(part.labels) for _, part in parts)
    report, upload = Report(), Upload(parts[0][1].format, {})
    while parts:
        name, part = parts.pop(0)
        if _is_empty(part) or (has_times and part.vectors is not None):
            report.note(
                f"{quoted(name)} was left out: {_why_empty(part) if _is_empty(part) else 'its rows have no times.'}"
            )
            continue
        report.add(
            (replace(x, example=f"{quoted(name)}, {x.example}") if name else x for x in part.skipped), part.notes
        )
        upload = Upload(
            part.format,
            _merged(upload.readings, part.readings, budget),
            _stacked(upload.vectors, part.vectors),
            upload.labels.followed_by(part.labels),
            np.concatenate([upload.row_times, part.row_times]),
            upload.rows + part.rows,
            rooms=upload.rooms | {x: _merged(upload.rooms.get(x, {}), own, budget) for x, own in part.rooms.items()},
            read_in=upload.read_in or part.read_in,
            home_zone=upload.home_zone or part.home_zone,
        )
        check_limit(sum(map(len, (upload.readings, *upload.rooms.values()))), MAX_SENSORS, "sensors")
    return replace(upload, skipped=list(report.skips.values()), notes=report.notes)


def _merged(earlier: Readings, later: Readings, budget: Budget) -> Readings:
    """Two sheets with the same headings and times but other values are two rooms, not one."""
    for name in earlier.keys() & later.keys():
        budget.spend(2 * len(earlier[name]))
        budget.hold(32 * len(later[name]))
        times, here, there = np.intersect1d(earlier[name].times, later[name].times, True, return_indices=True)
        differ = np.abs(earlier[name].values[here] - later[name].values[there]) > 0
        if differ.sum() > 1:
            raise InvalidInputError(
                f"Two files or sheets give different values for {quoted(name)}, first at "
                f"{iso_time(int(times[differ][0]))}. Send them separately, or give their sensors different names."
            )
    for name in list(later):  # one at a time, so that no more than one sensor's readings are ever held twice
        earlier |= merge_readings(earlier, {name: later.pop(name)})
    return earlier


def _stacked(earlier: Vectors | None, later: Vectors | None) -> Vectors | None:
    if earlier is None or later is None:
        return later if earlier is None else earlier
    if set(earlier.names) != set(later.names) or earlier.units != later.units:
        raise InvalidInputError("Two files or sheets without times have different columns. Send them separately.")
    return replace(earlier, rows=np.vstack([earlier.rows, later.select(earlier.names).rows]))


def _is_empty(upload: Upload) -> bool:
    return not upload.readings and not upload.rooms and upload.vectors is None and not len(upload.labels)


def _why_empty(upload: Upload) -> str:
    if upload.skipped:
        return "; ".join(f"{skip.reason} ({skip.count:,}×, as in {skip.example})" for skip in upload.skipped[:3]) + "."
    cause = "its rows have no values." if upload.rows else "it has no rows of data below a header."
    return " ".join([cause, *upload.notes[:2]])
