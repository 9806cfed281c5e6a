"""Take every setting from the Supervisor, and introduce the service to Home Assistant."""

import logging
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from occupancy.access.keyring import Keyring, key_digest
from occupancy.access.roles import Role
from occupancy.errors import NotFoundError, UnavailableError
from occupancy.readings import now
from occupancy.server.serve import serve
from occupancy.settings import Settings
from occupancy.spaces.linking.identities import service_id
from occupancy.spaces.service import Service
from occupancy.supervised.supervisor import App, Supervisor

INTEGRATION = "occupancy_service"
KEY_NAME = "Home Assistant integration"
_KEY_FILE = "integration-key"
_SUPERVISOR_ADDRESS = ip_address("172.30.32.2")

log = logging.getLogger(__name__)


def serve_as_app(settings: Settings, supervisor: Supervisor, host: str, port: int) -> None:
    app = supervisor.own_app()
    prepare = partial(_introduce, supervisor, app)
    serve(app_settings(settings, supervisor, app), host, port, worker=True, prepare=prepare)


def app_settings(settings: Settings, supervisor: Supervisor, app: App) -> Settings:
    """Links that come from settings keep their secrets in memory, and the token changes at every start."""
    found = {
        "home_assistant_url": supervisor.core_url,
        "home_assistant_token": supervisor.token,
        "dashboard_url": f"homeassistant://app/{app.slug}",
        "ingress_peer": settings.ingress_peer or _SUPERVISOR_ADDRESS,
        "advertise": False,  # the Supervisor tells Home Assistant of us
    }
    if broker := supervisor.broker():
        found |= {"mqtt_url": broker.url, "mqtt_username": broker.username, "mqtt_password": broker.password}
    return settings.model_copy(update=found)


def _introduce(supervisor: Supervisor, app: App, service: Service, url: str) -> None:
    key_file = service.settings.data_dir / _KEY_FILE
    first_start = not key_file.exists()
    config = {
        "service_id": service_id(service),
        "host": app.hostname,
        "port": urlsplit(url).port,
        "api_key": _integration_key(service, key_file),
        # The Supervisor passes on only a message that has changed, and an integration that waits for us should hear.
        "started_at": now(),
    }
    try:
        supervisor.announce(INTEGRATION, config)
        if first_start:  # later, the switches are the user's
            supervisor.switch_on_sidebar_and_watchdog()
    except UnavailableError as error:
        log.warning("Could not introduce the app to Home Assistant. %s", error)


def _integration_key(service: Service, path: Path) -> str:
    """The same one at each start, unless it has been revoked. The database holds only its digest."""
    keyring = Keyring(service.settings, service.database)
    if path.exists() and keyring.role_of(key_digest(key := path.read_text())):
        return key
    with suppress(NotFoundError):
        keyring.revoke(KEY_NAME)
    _, key = keyring.create(KEY_NAME, Role.HUB)
    path.touch(mode=0o600)
    path.write_text(key)
    return key
