"""The manifest's JSON, read in pieces. Its labels and exclusions may be too many for memory, so they wait on disk."""

import json
import re
from collections.abc import Iterator
from io import TextIOWrapper
from itertools import islice
from typing import IO, Any

import orjson

from occupancy.errors import TooLargeError
from occupancy.formats import Budget
from occupancy.formats.json_text import memory_for
from occupancy.spaces.editing import MAX_EXCLUSIONS
from occupancy.spaces.teaching import MAX_LABELS

_SET_ASIDE = {"labels": MAX_LABELS, "exclusions": MAX_EXCLUSIONS}
_AT_ONCE, _CHUNK = 5000, 2**18
_RECORD_STEPS = 300  # what the six bytes earn that a real label takes at least, packed
_FILLED = re.compile(r"[^ \t\r\n]")
_DECODER = json.JSONDecoder()


class ManifestText:
    def __init__(self, stream: IO[bytes], scratch: IO[bytes], budget: Budget) -> None:
        self._stream, self._scratch, self._budget = TextIOWrapper(stream, "utf-8"), scratch, budget
        self._text, self._at = "", 0

    def read(self) -> dict[str, Any]:
        """Each list that was set aside is an iterator of batches, and each record in them is JSON."""
        contents = self._space()
        if self._peek():
            raise ValueError("something follows its end")
        return contents

    def _space(self) -> dict[str, Any]:
        contents: dict[str, Any] = {}
        for _ in self._members("{", "}"):
            key = orjson.loads(self._value())
            self._take(":")
            if key in _SET_ASIDE:
                contents[key] = self._set_aside(key)
            elif key == "rooms":
                contents[key] = [self._space() for _ in self._members("[", "]")]
            else:
                contents[key] = orjson.loads(self._value())
        return contents

    def _set_aside(self, key: str) -> Iterator[list[bytes]]:
        records = (self._value().replace("\n", " ") for _ in self._members("[", "]"))
        places, count = [], 0
        while batch := list(islice(records, _AT_ONCE)):
            if (count := count + len(batch)) > _SET_ASIDE[key]:
                raise TooLargeError(f"The file has more than {_SET_ASIDE[key]:,} {key} for one space.")
            lines = "\n".join(batch).encode()
            self._budget.spend(_RECORD_STEPS * len(batch))
            self._budget.hold(-memory_for(",".join(batch).encode()))
            places.append((self._scratch.tell(), self._scratch.write(lines)))
        return (self._recalled(*place) for place in places)

    def _recalled(self, position: int, size: int) -> list[bytes]:
        self._scratch.seek(position)
        return self._scratch.read(size).split(b"\n")

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each member of an object or list, for the caller to read it."""
        self._take(opening)
        is_first = True
        while self._peek() != closing:
            if not is_first:
                self._take(",")
            is_first = False
            yield
        self._take(closing)

    def _value(self) -> str:
        self._peek()
        while True:
            try:
                end = _DECODER.raw_decode(self._text, self._at)[1]
            except ValueError:
                if not self._read_more():
                    raise
            else:
                if end < len(self._text) or not self._read_more():  # a number may go on in the next piece
                    value, self._at = self._text[self._at : end], end
                    return value

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise ValueError(f"it lacks a {mark!r}")
        self._at += 1

    def _peek(self) -> str:
        """Passes over white space. Empty at the end."""
        while not (found := _FILLED.search(self._text, self._at)):
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def _read_more(self) -> bool:
        """Twice as much each time that a value does not fit, so that trying it again stays cheap."""
        if more := self._stream.read(max(_CHUNK, len(self._text) - self._at)):
            self._budget.hold(memory_for(more.encode()))
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
