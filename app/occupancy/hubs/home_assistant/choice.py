"""Decide which of Home Assistant's places are followed: those that a user asks for, and those that appear later."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.formats import MAX_SENSORS
from occupancy.hubs.home_assistant.areas import Area, House
from occupancy.hubs.home_assistant.offering import OURS
from occupancy.spaces.linking.places import Place, is_area
from occupancy.store.links import Feed, Link

_MOST_ENTITIES = MAX_SENSORS - 1  # the heartbeat is a sensor too


class Choice(BaseModel, extra="forbid"):
    areas: list[str] | Literal["all"] = Field(
        description="Ids or names. `all`: each area that has a useful entity, now or later."
    )
    include: list[str] = Field([], description="Entities to follow from now on, though they are left out by default.")
    exclude: list[str] = Field([], description="Entities to leave out from now on.")
    home: bool | None = Field(None, description="Whether to put the areas into floors and a home. At first, true.")


class Layout(NamedTuple):
    """A place's options hold the entities to `include` and to `exclude`, the `ids` that it has had, and its `parent`.

    The link's say whether it `makes_home` and `follows_new` areas. What it has `seen` is not new, so that a space that
    the user has dropped or deleted stays away.
    """

    places: list[Place]
    link_options: dict[str, Any]


def chosen_layout(house: House, link: Link, feeds: dict[str, Feed], choice: Choice, follows_new: bool) -> Layout:
    """`feeds` are by source."""
    _check_entities(house, choice)
    usable = {
        place.id: {*place.followed(feeds.get(place.id)), *place.ids.intersection(choice.include)} - {*choice.exclude}
        for place in house.places.values()
    }
    useful = [source for source in house.areas if usable[source]]
    if choice.areas != "all":
        # An area that was deleted in Home Assistant is dropped, so that a list taken from the status is always good.
        areas = [_find(house, wanted).id for wanted in choice.areas if wanted in house.areas or wanted not in feeds]
    elif not (areas := useful):
        raise InvalidInputError("No area has a useful entity. In Home Assistant, assign your sensors to areas first.")
    makes_home = link.options.get("makes_home", True) if choice.home is None else choice.home
    sources = [*(_parents(house, areas) if makes_home else ()), *dict.fromkeys(areas)]
    for place in (house.places[source] for source in sources):
        if is_area(place.id) and not usable[place.id] and place.id not in feeds:  # one that has lost them may stay
            raise InvalidInputError(f"The area {place.name!r} has no entity to follow. Include one, or add a sensor.")
        if len(usable[place.id]) > _MOST_ENTITIES:
            raise TooLargeError(f"A space can follow {_MOST_ENTITIES} entities. Exclude some of {place.name!r}.")
    for entity_id in choice.include + choice.exclude:
        if not any(entity_id in house.places[source].ids for source in sources):
            raise InvalidInputError(f"{entity_id} is in none of the chosen areas.")
    options = {"makes_home": makes_home, "follows_new": follows_new, "seen": sorted({*sources, *useful})}
    return Layout([_place(house, source, sources, feeds, choice) for source in sources], options)


def grown_layout(house: House, link: Link, feeds: dict[str, Feed]) -> Layout | None:
    """With the new areas and floors, and each area on its present floor. None if nothing has changed."""
    seen, follows_new = link.options.get("seen", ()), link.options.get("follows_new")
    areas = [
        source
        for source, area in house.areas.items()
        if source in feeds or (follows_new and source not in seen and 0 < len(area.followed(None)) <= _MOST_ENTITIES)
    ]
    parents = [source for source in _parents(house, areas) if source not in seen and link.options.get("makes_home")]
    sources = [source for source in house.places if source in (*feeds, *parents, *areas)]
    places = [_place(house, source, sources, feeds, Choice(areas=[])) for source in sources]
    if all(p.source in feeds and p.options["parent"] == feeds[p.source].options.get("parent") for p in places):
        return None
    gone = [
        Place(source, feed.space, feed.options | {"parent": parent if parent in sources else None})
        for source, feed in feeds.items()
        for parent in [feed.options.get("parent")]
        if source not in house.places
    ]
    return Layout(places + gone, {"seen": sorted({*seen, *sources})})


def _parents(house: House, areas: list[str]) -> list[str]:
    """The home, then the floors of these areas."""
    above = {parent for source in areas for parent in house.ancestors(source)}
    return [source for source in house.places if source in above]


def _find(house: House, wanted: str) -> Area:
    by_name = {area.name.casefold(): area for area in house.areas.values()}
    if area := house.areas.get(wanted) or by_name.get(wanted.strip().casefold()):
        return area
    names = ", ".join(area.name for area in house.areas.values()) or "none"
    raise InvalidInputError(f"Home Assistant has no area {wanted!r}. It has: {names}.")


def _check_entities(house: House, choice: Choice) -> None:
    entities = {entity.entity_id: entity for place in house.places.values() for entity in place.entities}
    for entity_id in choice.include + choice.exclude:
        if entity_id not in entities:
            cause = house.not_offered.get(entity_id, "is not an entity of Home Assistant. Check its id.")
            raise InvalidInputError(f"{entity_id!r} {cause}")
    for entity_id in choice.include:
        if entities[entity_id].objection == OURS:
            raise InvalidInputError(f"{entity_id} cannot be followed. {OURS}")
        if entity_id in choice.exclude:
            raise InvalidInputError(f"{entity_id} is both included and excluded.")


def _place(house: House, source: str, followed: Collection[str], feeds: dict[str, Feed], choice: Choice) -> Place:
    area = house.places[source]
    old = feeds[source].options if source in feeds else {"include": [], "exclude": []}
    include, exclude = area.ids.intersection(choice.include), area.ids.intersection(choice.exclude)
    options = {
        "include": sorted({*old["include"], *include} - exclude),
        "exclude": sorted({*old["exclude"], *exclude} - include),
        "parent": next((parent for parent in house.ancestors(source) if parent in followed), None),
    }
    return Place(source, area.name, old | options)
