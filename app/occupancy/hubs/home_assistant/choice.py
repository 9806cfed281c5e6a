"""Check the areas and entities that a user asks for against what Home Assistant has."""

from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.formats import MAX_SENSORS
from occupancy.hubs.home_assistant.areas import OURS, Area
from occupancy.store.links import Feed

# A feed's entities to `include` and to `exclude`, and the `ids` that its area has had.
Options: TypeAlias = dict[str, Any]


class Choice(BaseModel, extra="forbid"):
    areas: list[str] | Literal["all"] = Field(description="Ids or names. `all`: each area that has a useful entity.")
    include: list[str] = Field([], description="Entities to follow from now on, though they are left out by default.")
    exclude: list[str] = Field([], description="Entities to leave out from now on.")


def chosen_areas(areas: dict[str, Area], feeds: dict[str, Feed], choice: Choice) -> list[tuple[Area, Options]]:
    """Both dicts are by area id."""
    _check_entities(areas, choice)
    usable = {
        area.id: {*area.followed(feeds.get(area.id)), *area.ids.intersection(choice.include)} - {*choice.exclude}
        for area in areas.values()
    }
    if choice.areas != "all":
        # An area that was deleted in Home Assistant is dropped, so that a list taken from the status is always good.
        chosen = [_find(areas, wanted) for wanted in choice.areas if wanted in areas or wanted not in feeds]
    elif not (chosen := [area for area in areas.values() if usable[area.id]]):
        raise InvalidInputError("No area has a useful entity. In Home Assistant, assign your sensors to areas first.")
    for area in chosen:
        if not usable[area.id] and area.id not in feeds:  # one that has lost its sensors must not block the others
            raise InvalidInputError(f"The area {area.name!r} has no entity to follow. Include one, or add a sensor.")
        if len(usable[area.id]) > MAX_SENSORS:
            raise TooLargeError(f"A space can have {MAX_SENSORS} sensors, and {area.name!r} has more. Exclude some.")
    for entity_id in choice.include + choice.exclude:
        if not any(entity_id in area.ids for area in chosen):
            raise InvalidInputError(f"{entity_id} is in none of the chosen areas.")
    return [(area, _options(area, feeds.get(area.id), choice)) for area in {a.id: a for a in chosen}.values()]


def _find(areas: dict[str, Area], wanted: str) -> Area:
    by_name = {area.name.casefold(): area for area in areas.values()}
    if area := areas.get(wanted) or by_name.get(wanted.strip().casefold()):
        return area
    names = ", ".join(area.name for area in areas.values()) or "none"
    raise InvalidInputError(f"Home Assistant has no area {wanted!r}. It has: {names}.")


def _check_entities(areas: dict[str, Area], choice: Choice) -> None:
    entities = {entity.entity_id: entity for area in areas.values() for entity in area.entities}
    for entity_id in choice.include + choice.exclude:
        if entity_id not in entities:
            raise InvalidInputError(f"{entity_id!r} is in no area. Check its id, or give it an area in Home Assistant.")
    for entity_id in choice.include:
        if entities[entity_id].objection == OURS:
            raise InvalidInputError(f"{entity_id} cannot be followed. {OURS}")
        if entity_id in choice.exclude:
            raise InvalidInputError(f"{entity_id} is both included and excluded.")


def _options(area: Area, feed: Feed | None, choice: Choice) -> Options:
    old: Options = feed.options if feed else {"include": [], "exclude": []}
    include, exclude = area.ids.intersection(choice.include), area.ids.intersection(choice.exclude)
    return old | {
        "include": sorted({*old["include"], *include} - exclude),
        "exclude": sorted({*old["exclude"], *exclude} - include),
    }
