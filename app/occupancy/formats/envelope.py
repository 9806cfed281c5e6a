"""What may be wrapped around a file: gzip, a multipart form, and a text encoding. All are unwrapped as a stream."""

import codecs
import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeAlias

from occupancy.errors import InvalidInputError
from occupancy.formats.limits import MAX_FILES, MAX_LINE_BYTES, MAX_UNPACKED_BYTES, MIB, Budget, check_limit
from occupancy.formats.upload import quoted

Chunks: TypeAlias = Callable[[], Iterator[bytes]]  # each call starts at the top of the file again

CHUNK_BYTES = MIB
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


class _Cursor:
    """A position of its own in a file that others read too."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._position = file, 0

    def read(self, size: int) -> bytes:
        self._file.seek(self._position)
        data = self._file.read(size)
        self._position += len(data)
        return data


def unpacked(file: IO[bytes], budget: Budget, chunk_bytes: int | None = None) -> Iterator[bytes]:
    cursor: Any = _Cursor(file)
    stream, size = gzip.GzipFile(fileobj=cursor, mode="rb") if _Cursor(file).read(2) == b"\x1f\x8b" else cursor, 0
    try:
        while chunk := stream.read(chunk_bytes or CHUNK_BYTES):
            check_limit(size := size + len(chunk), MAX_UNPACKED_BYTES, "bytes once unpacked")
            budget.spend(len(chunk) // 3)
            yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInputError(f"The gzip data is damaged or cut short ({error}). Send it again.") from None


def as_utf8(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The first chunk that is more than ASCII tells the encoding."""
    decoder = None
    for chunk in chunks:
        if decoder is None and (not chunk.isascii() or b"\0" in chunk):
            import chardet

            encoding = chardet.detect(chunk, max_bytes=len(chunk), include_encodings=_ENCODINGS)["encoding"]
            if encoding is None:
                raise InvalidInputError("This file is not text. Send CSV, JSON or xlsx, plain or gzipped.")
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(chunk).encode() if decoder else chunk


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks in which each line ends with a line feed alone."""
    rest = b""
    for chunk in chunks:
        text = rest + chunk
        end = text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -2) + 1
        block, rest = text[:end], text[end:]
        if b"\r" in block and b"\r" in (block := block.replace(b"\r\n", b"\n")):
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")  # some programs write two returns
        check_limit(max(block.find(b"\n"), len(rest)), MAX_LINE_BYTES, "bytes in one line")
        if block:
            yield block
    if rest:
        yield b"\n".join([*rest.splitlines(), b""])


def form_files(chunks: Iterable[bytes], content_type: str, closing: ExitStack) -> list[tuple[str, IO[bytes]]]:
    """The name and content of each file in a multipart form."""
    from python_multipart import MultipartParser
    from python_multipart.multipart import parse_options_header

    heads, contents, ended = list[bytearray](), list[IO[bytes]](), list[bool]()

    def begin() -> None:
        check_limit(len(heads) + 1, MAX_FILES, "files")
        heads.append(bytearray())
        contents.append(closing.enter_context(SpooledTemporaryFile(MIB // 16)))  # noqa: SIM115

    def header(data: bytes, start: int, end: int) -> None:
        heads[-1] += data[start:end]
        check_limit(len(heads[-1]), MIB // 16, "bytes in the headers of one file")

    callbacks: Any = {
        "on_part_begin": begin,
        "on_header_value": header,
        "on_header_end": lambda: heads[-1].extend(b";"),
        "on_part_data": lambda data, start, end: contents[-1].write(data[start:end]),
        "on_end": lambda: ended.append(True),
    }
    try:
        parser = MultipartParser(parse_options_header(content_type)[1].get(b"boundary", b""), callbacks)
        for chunk in chunks:
            parser.write(chunk)
        fields = [parse_options_header(bytes(head))[1] for head in heads]
    except ValueError as error:
        raise InvalidInputError(f"The multipart form is damaged ({str(error)[:100]}). Send it again.") from None
    if not ended:
        raise InvalidInputError("The multipart form is cut short. Send it again.")
    parts = [(field, file) for field, file in zip(fields, contents, strict=True) if _Cursor(file).read(MIB).strip()]
    if len(fields) > 1 and (names := [field.get(b"name", b"") for field, _ in parts if b"filename" not in field]):
        name = quoted(names[0].decode(errors="replace"))
        raise InvalidInputError(f"The form has a field {name}. Send only files, and options in the URL.")
    return [(field.get(b"filename", b"").decode(errors="replace"), file) for field, file in parts]
