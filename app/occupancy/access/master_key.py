"""The key that the service starts with."""

import logging
import os
import secrets
from pathlib import Path

from occupancy.errors import UnavailableError
from occupancy.locations import KEY_FILE
from occupancy.settings import Settings
from occupancy.store.locks import FileLock, held

_STRONG_LENGTH = 16
log = logging.getLogger(__name__)


def master_key(settings: Settings) -> str:
    """OCCUPANCY_API_KEY, or else the one in the data directory, which the first start makes. Never blank."""
    key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
    if not key:
        path = (settings.data_dir / KEY_FILE).absolute()
        try:
            key = _read_or_make(path)
        except OSError as error:
            raise UnavailableError(f"Cannot keep the API key in {path}: {error.strerror}.") from error
        log.info("The API key is in %s", path)
    if len(key) < _STRONG_LENGTH:
        log.warning("The API key is short enough to guess. Use %d random characters or more.", _STRONG_LENGTH)
    return key


def _read_or_make(path: Path) -> str:
    if path.exists() and (key := path.read_text().strip()):  # it may be mounted read-only
        return key
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Processes that start together must agree on one key.
    with held(FileLock(path)), path.open("r+") as file:
        if not (key := file.read().strip()):
            key = secrets.token_urlsafe(32)
            path.chmod(0o600)
            file.write(key + "\n")
            file.flush()
            os.fsync(file.fileno())
    return key
