"""Files that are sent piece by piece."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import ParamSpec

P = ParamSpec("P")


def prepared(generate: Callable[P, Iterator[bytes]]) -> Callable[P, Iterator[bytes]]:
    """Runs up to its first, empty piece when called. A failure until there is an error, and never half a file."""

    @wraps(generate)
    def start(*args: P.args, **kwargs: P.kwargs) -> Iterator[bytes]:
        pieces = generate(*args, **kwargs)
        next(pieces)
        return pieces

    return start
