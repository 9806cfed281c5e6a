"""A state that is a word, such as a room's name, as a number that a series can hold.

The codes are stored, so neither the spelling nor the hash may ever change.
"""

import hashlib
import unicodedata
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import Series, Values

# Whole numbers that a float and 15 digits of text hold exactly, far from anything that a sensor measures.
_FIRST, _COUNT = -9e14, 10**14


@lru_cache(maxsize=4096)
def word_code(word: str) -> float:
    """`Living Room`, `living_room` and `LivingRoom` share one."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold())))
    return _FIRST + int.from_bytes(hashlib.sha256(letters.encode()).digest()[:8]) % _COUNT


def word_codes(words: str) -> tuple[float, ...]:
    return tuple(map(word_code, words.split()))


def is_word(values: Values) -> NDArray[np.bool_]:
    return (values >= _FIRST) & (values < _FIRST + _COUNT)


def without_words(series: Series) -> Series:
    """A word among numbers, such as "error", is no reading."""
    words = is_word(series.values)
    return replace(series, values=np.where(words, np.nan, series.values)) if words.any() else series
