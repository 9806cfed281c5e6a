"""Talk to a running service."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any

import click

from occupancy.cli.processes import data_dir_option
from occupancy.defaults import SERVICE_URL
from occupancy.errors import InvalidInputError, UnauthorizedError, UnreachableError
from occupancy.library import client
from occupancy.library.connection import find_key

STATES = {True: "occupied", False: "empty", None: "unknown"}

space_option = click.option("--space", "-s", default="default", show_default=True, help="A room, or a whole home.")
parent_option = click.option("--parent", help="The floor or home to put the space in. It is made if need be.")


class Client(client.Client):
    """The library's client, for commands."""

    def __init__(self, url: str, key: str, as_json: bool) -> None:
        super().__init__(url, key)
        self.as_json = as_json

    def save(self, path: str, file: str | PathLike[str], params: dict[str, Any] | None = None) -> None:
        try:
            super().save(path, file, params)
        except OSError as error:
            raise click.ClickException(f"Cannot write {file}: {error.strerror}.") from error

    def show(self, answer: Any, for_people: Callable[[Any], None]) -> None:
        if self.as_json:
            click.echo(json.dumps(answer, indent=2, ensure_ascii=False))
        else:
            for_people(answer)


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that find the service, and pass a `Client` as the first argument."""

    @click.option("--url", envvar="OCCUPANCY_URL", default=SERVICE_URL, show_default=True)
    @data_dir_option
    @click.option("--json", "as_json", is_flag=True, help="Print the service's answer as JSON.")
    @wraps(command)
    def run(url: str, data_dir: Path | None, as_json: bool, **options: Any) -> None:
        try:
            key = find_key(data_dir)
        except UnauthorizedError as error:
            raise click.ClickException(f"{str(error).removesuffix('.')}, or give the service's --data-dir.") from error
        try:
            with Client(url, key, as_json) as service:
                command(service, **options)
        except UnreachableError as error:
            raise click.ClickException(f"{error} Start `occupancy serve`, or give its --url.") from error
        except InvalidInputError as error:
            if error.option in options and error.choices:
                flag = "--" + error.option.replace("_", "-")
                raise click.ClickException(f"{error} Add {flag} {' or '.join(error.choices)}.") from error
            raise

    return run


def in_flags(message: str) -> str:
    """The service writes `label=truth` for any caller. Here that is `--label truth`, if this command has the option."""
    flags = {parameter.name: parameter.opts[0] for parameter in click.get_current_context().command.params}
    return re.sub(r"\b(\w+)=", lambda named: f"{flags[named[1]]} " if named[1] in flags else named[0], message)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))  # Text, so a name is never markup
    console = Console()
    (console if console.is_terminal else Console(width=1000)).print(table)
