"""Every failure that a user can act on. The message names the cause and the remedy."""


class OccupancyError(Exception):
    """Root of the tree."""


class InvalidInputError(OccupancyError):
    """The request cannot be understood, or is ambiguous."""


class TooLargeError(OccupancyError):
    """The request is past a stated limit of size."""


class NotEnoughDataError(OccupancyError):
    """There is too little to train on. The message says how much more is needed."""


class NotFoundError(OccupancyError):
    """No such space, sensor, version, label, job or key."""


class ConflictError(OccupancyError):
    """The request is sound, but not in the present state."""


class UnauthorizedError(OccupancyError):
    """The key is absent, wrong or revoked."""


class ForbiddenError(OccupancyError):
    """The key is valid but lacks the right."""


class BusyError(OccupancyError):
    """A limit of rate or backlog was reached. The same request will work later."""


class UnavailableError(OccupancyError):
    """The database or a hub cannot be reached."""
