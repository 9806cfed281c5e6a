"""Which spaces make up a home. Moving one keeps all that it has stored."""

from sqlalchemy import Connection

from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.preparation.rooms import MAX_HOME_SPACES
from occupancy.store.homes import Home, load_home, lock_in_home, lock_layout
from occupancy.store.spaces import Space, delete_space, find_space, get_space, lock_space, update_space

MAX_LEVELS = 4

_TRAINING_SETTINGS = ("features", "max_components", "seed")
_RAW_IS_ALONE = "A space with raw features is modelled alone, so it cannot be part of a home."


def lock_placed(connection: Connection, name: str, *, create: bool, parent: str | None, moving: bool) -> Space:
    """Lock a space and its home, and put it in `parent` if one is given. moving: the caller may move spaces too."""
    if moving or (parent is not None and getattr(find_space(connection, name), "parent", None) != parent):
        lock_layout(connection, changing=True)
    space = lock_in_home(connection, name, create=create)
    return space if parent is None else place(connection, space, parent)


def place(connection: Connection, space: Space, parent: str | None) -> Space:
    """Give a locked space this parent, which is made if need be. Hold `lock_layout` for changing."""
    if parent == space.parent:
        return space
    if parent is None:
        return update_space(connection, space.id, parent=None)
    former = load_home(connection, space)
    if parent in (space.name, *former.descendants(space.name)):
        raise InvalidInputError(f"The space {space.name!r} cannot be put in {parent!r}, as it would be inside itself.")
    is_new = find_space(connection, parent) is None
    above = lock_in_home(connection, parent, create=True)
    if is_new:
        update_space(connection, above.id, **{key: getattr(former.top, key) for key in _TRAINING_SETTINGS})
    home = load_home(connection, update_space(connection, space.id, parent=parent))
    _check(home)
    _set_timezone(connection, home, home.top.timezone or space.timezone)
    return get_space(connection, space.name)


def configure(connection: Connection, space: Space, **changes: object) -> Space:
    """Change a locked space's columns. The time zone and the settings of training are its whole home's."""
    home = load_home(connection, space)
    if changes.get("features") == "raw" and len(home.spaces) > 1:
        raise InvalidInputError(_RAW_IS_ALONE)
    if "timezone" in changes:
        _set_timezone(connection, home, changes.pop("timezone"))
    if shared := {key: changes.pop(key) for key in _TRAINING_SETTINGS if key in changes}:
        update_space(connection, home.top.id, **shared)
    return update_space(connection, space.id, **changes) if changes else get_space(connection, space.name)


def remove(connection: Connection, space: Space, *, with_rooms: bool) -> list[str]:
    """Delete a locked space, and return the names that went. Otherwise the spaces in it move up a level."""
    home = load_home(connection, space)
    gone = [space.name, *home.descendants(space.name)] if with_rooms else [space.name]
    for child in () if with_rooms else home.children(space.name):
        update_space(connection, lock_space(connection, child).id, parent=space.parent)
    for name in reversed(gone):
        delete_space(connection, home.spaces[name].id)
    return gone


def _check(home: Home) -> None:
    if len(home.spaces) > MAX_HOME_SPACES:
        raise TooLargeError(f"A home can have {MAX_HOME_SPACES} spaces, and {home.top.name!r} would have more.")
    if any(len(home.ancestors(name)) >= MAX_LEVELS for name in home.spaces):
        raise TooLargeError(f"Spaces can be nested {MAX_LEVELS} levels deep, as in home, floor, room and corner.")
    if any(space.features == "raw" for space in home.spaces.values()):
        raise InvalidInputError(_RAW_IS_ALONE)


def _set_timezone(connection: Connection, home: Home, timezone: object) -> None:
    """Each space has a copy, which it keeps if it leaves."""
    for space in home.spaces.values():
        if space.timezone != timezone:
            update_space(connection, space.id, timezone=timezone)
