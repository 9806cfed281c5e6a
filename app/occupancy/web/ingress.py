"""Home Assistant's ingress: the Supervisor passes on the requests of users whom it has signed in."""

from starlette.requests import Request

from occupancy.access.roles import Role
from occupancy.errors import ForbiddenError
from occupancy.settings import Settings

# No secret: a page of another site cannot set the header at all.
CSRF_TOKEN = "ingress"


def came_through_ingress(request: Request) -> bool:
    """By the socket's peer. With this setting the server lets no header stand in for that."""
    settings: Settings = request.scope["state"]["service"].settings
    client = request.scope["client"]
    return settings.ingress_peer is not None and client is not None and client[0] == str(settings.ingress_peer)


def ingress_role(request: Request) -> Role:
    if request.method not in ("GET", "HEAD") and request.headers.get("x-csrf-token") != CSRF_TOKEN:
        raise ForbiddenError("A change made through Home Assistant needs the dashboard, or a key.")
    return Role.ADMIN
