"""Results as the tables of docs/experiments.md."""

from collections.abc import Iterable, Sequence


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row appears as soon as it is ready."""
    print("|", " | ".join(headings), "|")
    print("|---" * len(headings) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
