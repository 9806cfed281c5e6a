"""Short ways to read a body and to compare what came of it."""

import io
import math
import zipfile
from datetime import datetime

import openpyxl

from occupancy.formats import ReadOptions, read_upload


def read(body, **options):
    return read_upload(body.encode() if isinstance(body, str) else body, ReadOptions(**options))


def ms(text):
    return round(datetime.fromisoformat(text).timestamp() * 1000)


def values(upload):
    """Each sensor's values, with None for unavailable."""
    return {name: [None if math.isnan(x) else x for x in s.values.tolist()] for name, s in upload.readings.items()}


def times(upload, name):
    return upload.readings[name].times.tolist()


def contents(readings):
    return {
        name: (series.times.tolist(), list(map(repr, (series.values + 0).tolist())), series.units, series.device_class)
        for name, series in readings.items()
    }


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()
