"""Requests to a running service, with its refusals raised as our own errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self
from urllib.parse import quote

from occupancy import errors
from occupancy.defaults import SERVICE_URL
from occupancy.library.files import private_file
from occupancy.locations import KEY_FILE, default_data_dir

if TYPE_CHECKING:
    import httpx


class Connection:
    """url: by default OCCUPANCY_URL, or this machine. key: by default what `find_key` finds. timeout: in seconds."""

    def __init__(self, url: str | None = None, key: str | None = None, *, timeout: float = 600) -> None:
        import httpx

        self.url = url = url or os.environ.get("OCCUPANCY_URL") or SERVICE_URL
        try:
            scheme = httpx.URL(url).scheme
        except httpx.InvalidURL:
            scheme = None
        if scheme not in ("http", "https"):
            raise errors.InvalidInputError(f"{url} is not an address such as {SERVICE_URL}.")
        secure = scheme == "https"
        self._http = httpx.Client(
            base_url=url,
            headers={b"Authorization": f"Bearer {(find_key() if key is None else key).strip()}".strip().encode()},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            verify=secure,  # loading certificates takes longer than a request
            trust_env=secure,  # a proxy would see the key
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.url!r})"

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, params: dict[str, Any] | None = None, **request: Any) -> Any:
        """Any route's answer, as parsed JSON. Parameters that are None are left out. `request` goes to httpx."""
        with self._stream(method, path, params, **request) as response:
            return response.json() if response.read() else None

    def download(self, path: str, file: BinaryIO, params: dict[str, Any] | None = None) -> None:
        with self._stream("GET", path, params) as response:
            file.writelines(response.iter_bytes())

    def save(self, path: str, file: str | os.PathLike[str], params: dict[str, Any] | None = None) -> None:
        with private_file(file) as output:
            self.download(path, output, params)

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
                    raise self._refusal(response)
                yield response
        except httpx.TransportError as error:
            raise errors.UnreachableError(f"Cannot reach {self.url} ({error}).") from error

    def _refusal(self, response: "httpx.Response") -> errors.OccupancyError:
        status = response.status_code
        if response.headers.get("content-type") != "application/problem+json":
            unknown = errors.UnavailableError if status in (502, 503, 504) else errors.OccupancyError
            return unknown(f"{self.url} answered {status}.")
        problem = response.json()
        kind = next((kind for kind, code in errors.HTTP_STATUS.items() if code == status), errors.OccupancyError)
        if kind is errors.InvalidInputError:
            return errors.InvalidInputError(problem["detail"], problem.get("option"), tuple(problem.get("choices", ())))
        return kind(problem["detail"])


def find_key(data_dir: Path | None = None) -> str:
    """OCCUPANCY_API_KEY, or else the key that a service on this machine made at its first start."""
    if key := os.environ.get("OCCUPANCY_API_KEY", "").strip():
        return key
    path = (data_dir or default_data_dir()) / KEY_FILE
    try:
        return path.read_text().strip()
    except OSError as error:
        raise errors.UnauthorizedError(
            f"Cannot read the key in {path}: {error.strerror}. Set OCCUPANCY_API_KEY."
        ) from error


def space_path(space: str, *rest: object) -> str:
    """Dots are escaped too, or `sensors/..` would be sent as the space itself."""
    return "/spaces/" + "/".join(quote(str(part), safe="").replace(".", "%2E") for part in (space, *rest))
