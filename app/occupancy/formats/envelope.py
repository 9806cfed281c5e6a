"""What may be wrapped around a file: gzip, a multipart form, and a text encoding."""

import codecs
import gzip
import io
import shutil
import zlib

import chardet

from occupancy.errors import InvalidInputError
from occupancy.formats.limits import MAX_FILES, MIB, check_limit
from occupancy.formats.upload import quoted

_KEPT_UNCHECKED = 32 * MIB
_EXAMINED_BYTES = 64 * MIB
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def gunzipped(body: bytes, limit: int) -> bytes:
    """A large file is measured before it is kept, so that one past the limit costs no memory."""
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as stream:
            start = stream.read(_KEPT_UNCHECKED)
            size = len(start)
            while chunk := stream.read(MIB):
                size += len(chunk)
                check_limit(size, limit, "bytes once unpacked")
            check_limit(size, limit, "bytes once unpacked")
            if size == len(start):
                return start
            stream.seek(0)
            return stream.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInputError(f"The gzip data is damaged or cut short ({error}). Send it again.") from None


def form_files(body: bytes, content_type: str) -> list[tuple[str, bytes]]:
    """The name and content of each file in a multipart form."""
    from python_multipart import FormParser
    from python_multipart.exceptions import FormParserError
    from python_multipart.multipart import Field, File, parse_options_header

    files: list[tuple[str, bytes]] = []
    fields: list[tuple[str, bytes]] = []

    def on_field(field: Field) -> None:
        fields.append(((field.field_name or b"").decode(errors="replace"), field.value or b""))
        check_limit(len(fields), MAX_FILES, "form fields")

    def on_file(file: File) -> None:
        file.file_object.seek(0)
        files.append(((file.file_name or b"").decode(errors="replace"), file.file_object.read()))
        check_limit(len(files), MAX_FILES, "files")

    ended: list[bool] = []
    try:
        boundary = parse_options_header(content_type)[1].get(b"boundary")
        parser = FormParser(
            "multipart/form-data",
            on_field,
            on_file,
            lambda: ended.append(True),
            boundary,
            config={"MAX_MEMORY_FILE_SIZE": len(body) + 1},
        )
        for start in range(0, len(body), MIB):
            parser.write(body[start : start + MIB])
    except (FormParserError, ValueError) as error:
        raise InvalidInputError(
            f"The multipart form is damaged ({str(error)[:100]}). Send the file as the body."
        ) from None
    if not ended:
        raise InvalidInputError("The multipart form is cut short. Send it again.")
    if fields and (files or len(fields) > 1):
        name = next((name for name, value in fields if value.strip()), None)
        if name is not None:
            raise InvalidInputError(f"The form has a field {quoted(name)}. Send only files, and options in the URL.")
    return [(name, content) for name, content in files or fields if content.strip()]


def as_utf8(body: bytes) -> bytes:
    encoding = chardet.detect(body, max_bytes=_EXAMINED_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InvalidInputError("The body is not text. Send CSV, JSON or xlsx, plain or gzipped.")
    if encoding in ("ascii", "utf-8"):
        return body
    # In pieces, so that a large file neither triples in memory nor holds up other requests.
    text = io.BytesIO()
    shutil.copyfileobj(codecs.EncodedFile(io.BytesIO(body), "utf-8", encoding, "replace"), text)
    return text.getvalue()
