"""What pressing a button or setting a control does, whichever hub it is done in."""

from contextlib import suppress

from occupancy.errors import InvalidInputError, NotFoundError
from occupancy.hubs.entities import BY_KEY, Description
from occupancy.spaces.control.overrides import end_override, set_override
from occupancy.spaces.editing import change_space
from occupancy.spaces.service import Service


def carry_out(service: Service, space: str, key: str, value: str | float | None) -> None:
    entity = BY_KEY.get(key)
    if entity is None or not entity.takes_commands:
        keys = ", ".join(other.key for other in BY_KEY.values() if other.takes_commands)
        raise NotFoundError(f"There is no button or control named {key[:60]!r}. There are: {keys}.")
    if key == "end_override":
        end_override(service, space)
    elif entity.platform == "button":
        set_override(service, space, occupied=key == "i_am_here")
    elif entity.platform == "number":
        change_space(service, space, {f"{key}_seconds": round(60 * _number(entity, value)) or None})
    elif value in (options := entity.options or ()):
        change_space(service, space, {key: value})
    else:
        raise InvalidInputError(f"{entity.name} must be one of: {', '.join(options)}.")


def _number(entity: Description, value: str | float | None) -> float:
    with suppress(ValueError):
        if value is not None and (entity.min or 0) <= (number := float(value)) <= (entity.max or 0):
            return number
    raise InvalidInputError(f"{entity.name} must be a number of minutes from {entity.min:g} to {entity.max:g}.")
