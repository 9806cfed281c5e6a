"""Settings, read from OCCUPANCY_* variables."""

from pathlib import Path
from typing import Literal

from pydantic import Field, IPvAnyAddress, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from occupancy.defaults import TRAINING_DAYS
from occupancy.locations import default_data_dir


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OCCUPANCY_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=default_data_dir)
    database_url: SecretStr | None = None
    api_key: SecretStr | None = None
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    log_format: Literal["auto", "text", "json"] = Field(
        default="auto", description="auto is text on a terminal, and a JSON object a line anywhere else."
    )
    job_timeout_seconds: int = Field(default=7200, ge=1, description="A job that trains for longer fails.")
    worker_timeout_seconds: int = Field(
        default=60, ge=3, description="A worker that is silent for this long counts as frozen, and loses its job."
    )
    training_days: int = Field(default=TRAINING_DAYS, ge=1)
    retrain_days: float = Field(
        default=7,
        ge=0,
        le=3650,
        description="Days between scheduled retrainings of a space with new data. 0 turns all automatic training off.",
    )
    max_queued_jobs: int = Field(default=10_000, ge=1)
    max_live_spaces: int = Field(default=2_000, ge=1)
    home_assistant_url: str | None = None
    home_assistant_token: SecretStr | None = None
    mqtt_url: str | None = None
    mqtt_username: str | None = None
    mqtt_password: SecretStr | None = None
    dashboard_url: str | None = Field(default=None, description="Where the devices that MQTT announces link to.")
    advertise: bool = Field(default=True, description="By mDNS, and only when listening beyond loopback.")
    ingress_peer: IPvAnyAddress | None = Field(
        default=None, description="Requests from this address need no key. The Home Assistant app sets it by itself."
    )

    def as_variables(self) -> dict[str, str]:
        """For a child process."""
        return {
            f"OCCUPANCY_{name.upper()}": value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            for name, value in self
            if value is not None
        }
