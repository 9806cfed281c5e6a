"""The one description of a space's entities. MQTT discovery and the Home Assistant integration both build from it."""

from typing import Literal

from pydantic import Field

from occupancy.model.controls import Preference
from occupancy.spaces.fields import View
from occupancy.spaces.linking.names import PREFIX

_MOST_HOLD_MINUTES = 24 * 60


class Description(View, frozen=True):
    """The fields from `device_class` on mean what they do in Home Assistant."""

    key: str
    platform: Literal["binary_sensor", "sensor", "button", "number", "select"]
    name: str | None = Field(description="Null for the entity that takes its device's name.")
    needs_answer: bool = Field(False, description="Whether it is unavailable while its space has no answer.")
    rooms_only: bool = False
    device_class: str | None = None
    unit_of_measurement: str | None = None
    entity_category: Literal["config", "diagnostic"] | None = None
    icon: str | None = None
    options: tuple[str, ...] | None = None
    min: float | None = None
    max: float | None = None
    step: float | None = None

    @property
    def has_state(self) -> bool:
        return self.platform != "button"

    @property
    def takes_commands(self) -> bool:
        return self.platform in ("button", "number", "select")

    @property
    def suffix(self) -> str:
        return f"_{self.key}" if self.name else ""

    def entity_id(self, slug: str) -> str:
        return f"{self.platform}.{PREFIX}{slug}{self.suffix}"


def _hold(key: str, name: str, icon: str) -> Description:
    """Zero leaves it to the model."""
    return Description(
        key=key,
        platform="number",
        name=name,
        rooms_only=True,
        unit_of_measurement="min",
        entity_category="config",
        icon=icon,
        min=0,
        max=_MOST_HOLD_MINUTES,
        step=0.5,
    )


OCCUPIED = Description(key="occupied", platform="binary_sensor", name=None, needs_answer=True, device_class="occupancy")
DESCRIPTIONS = (
    OCCUPIED,
    Description(key="settled", platform="binary_sensor", name="Settled", needs_answer=True, device_class="occupancy"),
    Description(key="asleep", platform="binary_sensor", name="Asleep", needs_answer=True, icon="mdi:sleep"),
    Description(key="probability", platform="sensor", name="Probability", needs_answer=True, unit_of_measurement="%"),
    Description(key="people", platform="sensor", name="People", needs_answer=True, icon="mdi:account-group"),
    Description(
        key="next_arrival", platform="sensor", name="Next arrival", needs_answer=True, device_class="timestamp"
    ),
    Description(key="reason", platform="sensor", name="Reason", icon="mdi:comment-question"),
    Description(key="i_am_here", platform="button", name="I am here", icon="mdi:hand-wave"),
    Description(key="nobody_is_here", platform="button", name="Nobody is here", icon="mdi:exit-run"),
    Description(key="end_override", platform="button", name="End override", icon="mdi:auto-mode"),
    _hold("min_hold", "Minimum hold", "mdi:timer-sand"),
    _hold("max_hold", "Maximum hold", "mdi:timer-sand-complete"),
    Description(
        key="preference",
        platform="select",
        name="Preference",
        entity_category="config",
        icon="mdi:scale-balance",
        options=tuple(preference.value for preference in Preference),
    ),
)
BY_KEY = {description.key: description for description in DESCRIPTIONS}
