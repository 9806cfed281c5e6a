"""The Supervisor's API, as far as an app may use it with no rights of its own."""

from typing import Any

import httpx
from pydantic import BaseModel, SecretStr

from occupancy.errors import UnavailableError

_PATIENCE_SECONDS = 30


class App(BaseModel):
    slug: str
    hostname: str


class Broker(BaseModel):
    host: str
    port: int
    ssl: bool = False
    username: str | None = None
    password: SecretStr | None = None

    @property
    def url(self) -> str:
        return f"{'mqtts' if self.ssl else 'mqtt'}://{self.host}:{self.port}"


class Supervisor:
    def __init__(self, url: str, token: SecretStr) -> None:
        self._url = url.rstrip("/")
        self.token = token
        self.core_url = f"{self._url}/core"

    def own_app(self) -> App:
        return App.model_validate(self._call("GET", "/addons/self/info"))

    def broker(self) -> Broker | None:
        """The one that another app provides, as Mosquitto's does."""
        services = self._call("GET", "/services")["services"]
        if any(service["slug"] == "mqtt" and service["available"] for service in services):
            return Broker.model_validate(self._call("GET", "/services/mqtt"))
        return None

    def switch_on_sidebar_and_watchdog(self) -> None:
        self._call("POST", "/addons/self/options", {"ingress_panel": True, "watchdog": True})

    def announce(self, integration: str, config: dict[str, Any]) -> None:
        self._call("POST", "/discovery", {"service": integration, "config": config})

    def _call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        headers = {"Authorization": f"Bearer {self.token.get_secret_value()}"}
        try:
            answer = httpx.request(
                method, self._url + path, json=body, headers=headers, timeout=_PATIENCE_SECONDS, trust_env=False
            )
        except httpx.TransportError as error:
            raise UnavailableError(f"The Supervisor does not answer at {self._url}. Start the app again.") from error
        if not answer.is_success:
            raise UnavailableError(
                f"The Supervisor refused {method} {path} with {answer.status_code}: {answer.text[:200]}"
            )
        return answer.json()["data"]
