"""Files that are sent piece by piece."""

from collections.abc import Callable, Generator
from functools import wraps
from typing import ParamSpec, TypeAlias

P = ParamSpec("P")
Pieces: TypeAlias = Generator[bytes, None, None]


def prepared(generate: Callable[P, Pieces]) -> Callable[P, Pieces]:
    """Runs up to its first, empty piece when called. A failure until there is an error, and never half a file."""

    @wraps(generate)
    def start(*args: P.args, **kwargs: P.kwargs) -> Pieces:
        pieces = generate(*args, **kwargs)
        next(pieces)
        return pieces

    return start
