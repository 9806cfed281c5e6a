"""Talk to a running service."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO
from urllib.parse import quote

import click

from occupancy.cli.processes import data_dir_option
from occupancy.locations import KEY_FILE, default_data_dir

if TYPE_CHECKING:
    import httpx

space_option = click.option("--space", "-s", default="default", show_default=True, help="A room, or a whole home.")


class Client:
    def __init__(self, url: str, key: str, as_json: bool) -> None:
        import httpx

        self.url, self.as_json = url, as_json
        try:
            scheme = httpx.URL(url).scheme
        except httpx.InvalidURL:
            scheme = None
        if scheme not in ("http", "https"):
            raise click.ClickException(f"{url} is not an address such as http://127.0.0.1:8000.")
        secure = scheme == "https"
        self._http = httpx.Client(
            base_url=url,
            headers={b"Authorization": f"Bearer {key}".encode()},
            timeout=httpx.Timeout(600, connect=10),
            verify=secure,  # loading certificates takes longer than a request
            trust_env=secure,  # a proxy would see the key
        )

    def call(self, method: str, path: str, params: dict[str, Any] | None = None, **request: Any) -> Any:
        """The parsed answer. Parameters that are None are left out."""
        with self._stream(method, path, params, **request) as response:
            return response.json() if response.read() else None

    def download(self, path: str, file: BinaryIO, params: dict[str, Any] | None = None) -> None:
        with self._stream("GET", path, params) as response:
            file.writelines(response.iter_bytes())

    def save(self, path: str, file: Path, params: dict[str, Any] | None = None) -> None:
        """For its owner's eyes only. An earlier file outlives a download that breaks off."""
        partial = file.with_name(f"{file.name}.partial")
        try:
            partial.touch(mode=0o600)
            with partial.open("wb") as output:
                self.download(path, output, params)
            partial.replace(file)
        except OSError as error:
            raise click.ClickException(f"Cannot write {file}: {error.strerror}.") from error
        finally:
            with suppress(OSError):
                partial.unlink()

    def close(self) -> None:
        self._http.close()

    def show(self, answer: Any, for_people: Callable[[Any], None]) -> None:
        if self.as_json:
            click.echo(json.dumps(answer, indent=2, ensure_ascii=False))
        else:
            for_people(answer)

    @contextmanager
    def _stream(
        self, method: str, path: str, params: dict[str, Any] | None, **request: Any
    ) -> Iterator["httpx.Response"]:
        import httpx

        given = {key: value for key, value in (params or {}).items() if value is not None}
        try:
            with self._http.stream(method, path, params=given, **request) as response:
                if not response.is_success:
                    response.read()
                    ours = response.headers.get("content-type") == "application/problem+json"
                    raise click.ClickException(
                        response.json()["detail"] if ours else f"{self.url} answered {response.status_code}."
                    )
                yield response
        except httpx.TransportError as error:
            raise click.ClickException(
                f"Cannot reach {self.url} ({error}). Start `occupancy serve`, or give its --url."
            ) from error


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that find the service, and pass a `Client` as the first argument."""

    @click.option("--url", envvar="OCCUPANCY_URL", default="http://127.0.0.1:8000", show_default=True)
    @data_dir_option
    @click.option("--json", "as_json", is_flag=True, help="Print the service's answer as JSON.")
    @wraps(command)
    def run(url: str, data_dir: Path | None, as_json: bool, **options: Any) -> None:
        with closing(Client(url, _find_key(data_dir), as_json)) as client:
            command(client, **options)

    return run


def space_path(space: str, *rest: object) -> str:
    """Dots are escaped too, or `sensors/..` would be sent as the space itself."""
    return "/spaces/" + "/".join(quote(str(part), safe="").replace(".", "%2E") for part in (space, *rest))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))  # Text, so a name is never markup
    console = Console()
    (console if console.is_terminal else Console(width=1000)).print(table)


def _find_key(data_dir: Path | None) -> str:
    if key := os.environ.get("OCCUPANCY_API_KEY", "").strip():
        return key
    path = (data_dir or default_data_dir()) / KEY_FILE
    try:
        return path.read_text().strip()
    except OSError as error:
        raise click.ClickException(
            f"Cannot read the key in {path}: {error.strerror}. Set OCCUPANCY_API_KEY, or give the service's --data-dir."
        ) from error
