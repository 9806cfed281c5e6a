"""What the words of a sensor's or a space's name say."""

import re
import unicodedata
from functools import lru_cache

from occupancy.sensors import keywords
from occupancy.sensors.kinds import Kind


def is_for_sleep(name: str) -> bool:
    return says(name, keywords.SLEEP)


def is_for_rest(name: str) -> bool:
    """People sit still there for long."""
    return says(name, keywords.REST)


def is_passage(name: str) -> bool:
    return says(name, keywords.PASSAGE)


def says(name: str, words: str) -> bool:
    return _pattern(words).search(plain(name)) is not None


def last_named(name: str, table: dict[Kind, str]) -> Kind | None:
    """Names run from place to device to quantity, as in `hall_motion_temperature`, so the last word decides."""
    ends = {kind: match.end() for kind, words in table.items() for match in _pattern(words).finditer(plain(name))}
    return max(ends, key=ends.__getitem__, default=None)


def split_at(name: str, words: str) -> tuple[str, str]:
    """The name without its domain, up to and with the last of these words, and the rest. All is rest if it has none."""
    text = own_name(name)
    end = max((match.end() for match in _pattern(words).finditer(text)), default=0)
    return text[: end + 1], text[end:]


def own_name(name: str) -> str:
    """In plain spelling, without Home Assistant's domain."""
    return plain(name.partition(".")[2] or name)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`sensor.KücheTür2` becomes `_sensor_kuche_tur2_`."""
    words = re.sub("(?<=[a-z]{3})(?=[A-Z])", " ", name)
    letters = unicodedata.normalize("NFKD", words.casefold().replace("ø", "o").replace("æ", "ae"))
    return "_" + "_".join(re.findall("[a-z0-9]+", "".join(c for c in letters if not unicodedata.combining(c)))) + "_"


@lru_cache(maxsize=128)
def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=_)(?:{'|'.join(words.replace('*', '[a-z0-9]*').split())})\d*(?=_)")
