"""From a request's body to an Upload. The format is told from the bytes, as hubs rarely declare it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats import envelope, influx
from occupancy.formats.delimited import read_delimited
from occupancy.formats.header_row import missing_header
from occupancy.formats.json_reader import read_json
from occupancy.formats.limits import (
    MAX_BODY_BYTES,
    MAX_LINE_BYTES,
    MAX_ROWS,
    MAX_SENSORS,
    MAX_UNPACKED_BYTES,
    check_limit,
)
from occupancy.formats.options import ReadOptions
from occupancy.formats.records import read_records
from occupancy.formats.table_reader import read_table
from occupancy.formats.upload import NO_TIME, Report, Upload, quoted
from occupancy.readings import Readings, Vectors, iso_time, merge_readings

_GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(rb'\s*(?:\{|\[\s*(?:[\[\]{"]|[-0-9][-0-9.,\s]*\]|$))')
_FORM = re.compile(rb"[^\s=&,;]++=[^\n=&]*+(?:&[^\s=&]++=[^\n=&]*+)*+\s*")
# Text copied from a page or a note: a Markdown fence, or comments before JSON.
_PREAMBLE = re.compile(rb"\s{0,99}```[a-z]*\r?\n|(?:(?://|#|/\*)[^\n]*\n){1,60}(?=\{|\[\s*[\[{])")
_VISIBLE = re.compile(rb"\S")
_LINE_END = re.compile(rb"[\r\n]")
_FILE_NAME = re.compile(rb"[^\r\n]{1,255}\.(?:csv|tsv|txt|jsonl?|xlsx|gz)", re.IGNORECASE)


def read_upload(body: bytes, options: ReadOptions) -> Upload:
    """Raises InvalidInputError if the body is ambiguous or holds nothing usable, and TooLargeError past a limit."""
    check_limit(len(body), MAX_BODY_BYTES, "bytes (gzip makes a file much smaller)")
    if options.content_encoding and options.content_encoding.strip().lower() not in ("gzip", "x-gzip", "identity"):
        raise InvalidInputError(f"Content-Encoding {quoted(options.content_encoding)} is not supported. Use gzip.")
    if body.startswith(_GZIP):
        body = envelope.gunzipped(body, MAX_UNPACKED_BYTES)
    if options.content_type and options.content_type.lower().startswith("multipart/"):
        upload = _combined(_read_form(body, options.content_type, options))
    else:
        upload = _read_file(body, options)
    if _is_empty(upload) and not (options.times_suffice and (upload.row_times != NO_TIME).any()):
        raise InvalidInputError(f"The upload holds no usable reading: {_why_empty(upload)}")
    return upload


def _read_form(body: bytes, content_type: str, options: ReadOptions) -> Iterator[tuple[str, Upload]]:
    allowance = MAX_UNPACKED_BYTES
    for name, content in envelope.form_files(body, content_type):
        content = envelope.gunzipped(content, allowance) if content.startswith(_GZIP) else content
        allowance -= len(content)
        yield name, _read_file(content, options)


def _read_file(body: bytes, options: ReadOptions) -> Upload:
    if _JSON.match(body):
        return read_json(body, options)
    if body.startswith(_ZIP):
        return _combined(_read_workbook(body, options))
    if body.startswith(_OLD_EXCEL):
        raise InvalidInputError("The workbook is an old .xls file, or has a password. Save it as xlsx or CSV.")
    text = envelope.as_utf8(body)
    if preamble := _PREAMBLE.match(text):
        text = b"\n" * preamble[0].count(b"\n") + text[preamble.end() :].rstrip().removesuffix(b"```")
    if _JSON.match(text):
        return read_json(text, options)
    if not _VISIBLE.search(text):
        raise InvalidInputError("This file is empty.")
    if len(text) < 65_536 and _FORM.fullmatch(text):
        fields = parse_qsl(text.decode(errors="replace").strip(), keep_blank_values=True)
        return read_records([dict(fields)], "form", options)
    if influx.is_influx(text):
        return _combined(("", read_table(table, options)) for table in influx.read_tables(text, options))
    if _FILE_NAME.fullmatch(text):
        raise InvalidInputError("The body is only the name of a file. With curl, put @ before the name.")
    if 60 < len(text) <= MAX_LINE_BYTES and not _LINE_END.search(text):
        raise InvalidInputError("The body is one single line. If curl sent it, use --data-binary: -d drops line ends.")
    return read_table(read_delimited(text, options), options)


def _read_workbook(body: bytes, options: ReadOptions) -> Iterator[tuple[str, Upload]]:
    from occupancy.formats.workbook import read_sheets

    for name, table in read_sheets(body):
        yield name, Upload("xlsx", {}, notes=[str(missing_header())]) if table is None else read_table(table, options)


def _combined(named_parts: Iterator[tuple[str, Upload]]) -> Upload:
    """Several files, sheets or tables as one upload."""
    parts: list[tuple[str, Upload]] = []
    for named_part in named_parts:
        parts.append(named_part)
        check_limit(sum(part.rows for _, part in parts), MAX_ROWS, "rows")
    if len(parts) <= 1:
        return parts[0][1] if parts else Upload("", {})
    has_times = any(part.readings or len(part.labels) for _, part in parts)
    report, used = Report(), []
    for name, part in parts:
        if name and (_is_empty(part) or (has_times and part.vectors is not None)):
            why = _why_empty(part) if _is_empty(part) else "its rows have no times."
            report.note(f"{quoted(name)} was left out: {why}")
            continue
        used.append(part)
        for skip in part.skipped:
            report.skip(skip.reason, skip.count, f"{quoted(name)}, {skip.example}" if name else skip.example)
        for note in part.notes:
            report.note(note)
    upload = Upload(parts[0][1].format, {})
    for part in used:
        _check_agreement(upload.readings, part.readings)
        upload = Upload(
            part.format,
            merge_readings(upload.readings, part.readings),
            _stacked(upload.vectors, part.vectors),
            upload.labels.followed_by(part.labels),
            np.concatenate([upload.row_times, part.row_times]),
            upload.rows + part.rows,
            rooms=upload.rooms | {r: merge_readings(upload.rooms.get(r, {}), own) for r, own in part.rooms.items()},
        )
        check_limit(len(upload.readings), MAX_SENSORS, "sensors")
    row_times = np.unique(upload.row_times) if upload.format == "influxdb" else upload.row_times
    return replace(upload, row_times=row_times, skipped=list(report.skips.values()), notes=report.notes)


def _check_agreement(earlier: Readings, later: Readings) -> None:
    """Two sheets with the same headings and times but other values are two rooms, not one."""
    for name in earlier.keys() & later.keys():
        times, here, there = np.intersect1d(earlier[name].times, later[name].times, True, return_indices=True)
        differ = np.abs(earlier[name].values[here] - later[name].values[there]) > 0
        if differ.sum() > 1:
            raise InvalidInputError(
                f"Two files or sheets give different values for {quoted(name)}, first at "
                f"{iso_time(int(times[differ][0]))}. Send them separately, or give their sensors different names."
            )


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
    cause = "its rows have no values." if upload.rows else "it has no rows of data."
    return " ".join([cause, *upload.notes[:2]])
