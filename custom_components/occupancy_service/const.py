"""Names that the integration's modules share."""

from typing import Final

DOMAIN: Final = "occupancy_service"
TITLE: Final = "Occupancy"
# The slug of the app that runs the service, in an entry that the Supervisor's discovery made.
CONF_APP: Final = "app"
