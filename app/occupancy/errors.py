"""Every failure that a user can act on. The message names the cause and the remedy."""


class OccupancyError(Exception):
    """Root of the tree."""


class InvalidInputError(OccupancyError):
    """The request cannot be understood, or is ambiguous.

    Where an option would settle it, `option` names it and `choices` lists its values. The message leaves them out,
    because the API, the command line and the dashboard each offer an option in their own way.
    """

    def __init__(self, message: str, option: str | None = None, choices: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.option, self.choices = option, choices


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


class UnreachableError(UnavailableError):
    """A client got no answer from the service."""


class JobFailedError(OccupancyError):
    """A training that a client waited for failed or was cancelled. Its readings are kept."""


# A client raises the first of these that has an answer's status.
HTTP_STATUS: dict[type[OccupancyError], int] = {
    UnauthorizedError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    TooLargeError: 413,
    InvalidInputError: 422,
    NotEnoughDataError: 422,
    BusyError: 429,
    UnavailableError: 503,
}
