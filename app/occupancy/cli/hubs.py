"""Commands that link the service to a hub."""

import os
import re
import time
from operator import itemgetter
from typing import Any

import click

from occupancy.cli.client import Client, print_table, space_option, with_client
from occupancy.cli.uploading import follow_job
from occupancy.library.connection import space_path

_HOME_ASSISTANT, _MQTT = "/hubs/home-assistant", "/hubs/mqtt"


@click.group()
def connect() -> None:
    """Link the service to Home Assistant or an MQTT broker."""


@connect.command("home-assistant")
@click.argument("hub_url", required=False)
@click.option("--area", "areas", multiple=True, metavar="NAME", help="Follow this area too. May be repeated.")
@click.option("--all", "all_areas", is_flag=True, help="Follow every area that has a useful entity.")
@click.option("--drop", multiple=True, metavar="NAME", help="Stop following this space's area. The space stays.")
@click.option("--include", multiple=True, metavar="ENTITY", help="Follow this, though it is left out by default.")
@click.option("--exclude", multiple=True, metavar="ENTITY", help="Leave this out.")
@click.option("--home/--no-home", default=None, help="Whether to put the areas into floors and a home. At first, yes.")
@click.option("--no-wait", is_flag=True, help="Do not wait for the history and the first models.")
@with_client
def home_assistant(
    client: Client,
    hub_url: str | None,
    areas: tuple[str, ...],
    all_areas: bool,
    drop: tuple[str, ...],
    home: bool | None,
    no_wait: bool,
    **entities: tuple[str, ...],
) -> None:
    """Follow Home Assistant's areas, floors and people.

    HUB_URL is its address, such as homeassistant.local. Leave it out to change the areas of a stored link.
    The token is asked for, or read from HOME_ASSISTANT_TOKEN.
    """
    status = client.call("GET", _HOME_ASSISTANT)
    if hub_url or not status["url"]:
        hub_url = hub_url or click.prompt("Home Assistant's address", "homeassistant.local", err=True)
        token = _secret("HOME_ASSISTANT_TOKEN", "Long-lived access token (your profile > Security, at the bottom)")
        status = client.call("PUT", _HOME_ASSISTANT, json={"url": hub_url, "token": token})
        click.echo(f"Connected to {status['url']}.", err=True)
    if all_areas and not drop:
        choice: list[str] | str = "all"
    elif all_areas:
        raise click.UsageError("Give --all or --drop, not both.")
    elif areas or drop or (status["areas"] and (home is not None or any(entities.values()))):
        choice = [*_without(status["areas"], drop), *areas]
    else:
        choice = _ask_for_areas(client)
    status = client.call("PUT", f"{_HOME_ASSISTANT}/areas", json={"areas": choice, "home": home, **entities})
    client.show(status if no_wait else _await_models(client, status), _print_home_assistant)


@connect.command()
@click.argument("broker_url")
@click.option("--username", help="The password is then asked for, or read from MQTT_PASSWORD.")
@click.option("--base-topic", default="occupancy", show_default=True)
@click.option("--discovery-prefix", default="homeassistant", show_default=True)
@click.option("--dashboard-url", help="Where a browser reaches the service, if not at --url. The devices link to it.")
@with_client
def mqtt(client: Client, broker_url: str, **options: str | None) -> None:
    """Publish every space to a broker, with Home Assistant's discovery.

    BROKER_URL looks like mqtt://homeassistant.local:1883, or mqtts://... for TLS.
    """
    password = _secret("MQTT_PASSWORD", "Password") if options["username"] else None
    client.show(client.call("PUT", _MQTT, json={"url": broker_url, "password": password, **options}), _print_mqtt)


@connect.command()
@click.argument("topic")
@space_option
@click.option("--format", type=click.Choice(["zigbee2mqtt", "statestream", "plain"]))
@click.option("--sensor", help="A name in place of the topic's.")
@click.option("--remove", is_flag=True, help="Stop reading this topic into this space.")
@with_client
def topic(client: Client, remove: bool, **given: str | None) -> None:
    """Store an MQTT topic's messages as a space's readings."""
    stored = client.call("GET", _MQTT)["topics"]
    others = [t for t in stored if (t["topic"], t["space"]) != (given["topic"], given["space"])]
    if remove and others == stored:
        raise click.ClickException(f"The space {given['space']!r} does not read {given['topic']!r}.")
    client.show(client.call("PUT", f"{_MQTT}/topics", json={"topics": others + [given] * (not remove)}), _print_mqtt)


@click.command()
@click.argument("hub", type=click.Choice(["home-assistant", "mqtt", "integration"]))
@with_client
def disconnect(client: Client, hub: str) -> None:
    """Forget a link, and remove the entities that it published. Spaces and readings stay."""
    client.call("DELETE", f"/hubs/{hub}")
    click.echo("Disconnected. Spaces and readings stay.", err=True)


@click.command()
@click.option("--areas", is_flag=True, help="List Home Assistant's areas and entities instead.")
@with_client
def hubs(client: Client, areas: bool) -> None:
    """Show the links to hubs."""

    def for_people(statuses: dict[str, Any]) -> None:
        _print_home_assistant(statuses["home-assistant"])
        _print_mqtt(statuses["mqtt"])

    if areas:
        client.show(client.call("GET", f"{_HOME_ASSISTANT}/areas"), _print_entities)
    else:
        client.show({hub: client.call("GET", f"/hubs/{hub}") for hub in ("home-assistant", "mqtt")}, for_people)


@click.command("hub-config")
@click.argument("hub", type=click.Choice(["home-assistant", "openhab", "node-red"]))
@space_option
@click.option("--service-url", help="Where the hub reaches the service, if not at --url.")
@with_client
def hub_config(client: Client, hub: str, space: str, service_url: str | None) -> None:
    """Print configuration to paste into a hub."""
    with click.open_file("-", "wb") as output:
        client.download(space_path(space, "hub-config", hub), output, {"url": service_url})  # type: ignore[arg-type]


def _secret(variable: str, prompt: str) -> str:
    """Never an option, which the shell's history and the list of processes would show."""
    return os.environ.get(variable) or str(click.prompt(prompt, hide_input=True, err=True))


def _without(followed: list[dict[str, Any]], dropped: tuple[str, ...]) -> list[str]:
    ids = {area[key].casefold(): area["id"] for key in ("space", "id") for area in followed}
    if unknown := [name for name in dropped if name.casefold() not in ids]:
        spaces = ", ".join(area["space"] for area in followed) or "none"
        raise click.ClickException(f"No followed area has the space {unknown[0]!r}. Their spaces are: {spaces}.")
    gone = {ids[name.casefold()] for name in dropped}
    return [area["id"] for area in followed if area["id"] not in gone]


def _ask_for_areas(client: Client) -> list[str] | str:
    areas = client.call("GET", f"{_HOME_ASSISTANT}/areas")["areas"]
    width = max((len(area["name"]) for area in areas), default=0)
    for number, area in enumerate(areas, 1):
        kinds = sorted({entity["kind"].replace("_", " ") for entity in area["entities"] if entity["included"]})
        click.echo(f"{number:3}  {area['name']:{width}}  {', '.join(kinds) or '(no useful sensor)'}", err=True)
    if not areas:
        return "all"  # the service says what to do about that
    ids = {str(number): area["id"] for number, area in enumerate(areas, 1)}
    default = ", ".join(str(number) for number, area in enumerate(areas, 1) if area["selected"]) or "all"
    answer = click.prompt("Areas to follow (numbers or names, with commas between)", default, err=True).strip()
    parts = answer.replace(",", " ").split() if re.fullmatch(r"[\d, ]+", answer) else answer.split(",")
    return "all" if answer.lower() == "all" else [ids.get(part, part) for part in map(str.strip, parts) if part]


def _places(status: dict[str, Any]) -> list[dict[str, Any]]:
    return [*filter(None, [status["home"]]), *status["floors"], *status["areas"]]


def _await_models(client: Client, status: dict[str, Any]) -> dict[str, Any]:
    """Says how the training of the new areas went. Returns the status after that."""
    new = {place["id"] for place in _places(status) if not place["ready"]}
    if new:
        click.echo("Reading history and training. You may press Ctrl+C: the service goes on.", err=True)
    while not all(place["ready"] for place in _places(status)):
        time.sleep(0.2)
        status = client.call("GET", _HOME_ASSISTANT)
        if status["error"]:
            raise click.ClickException(f"{status['error']} The link is kept, and goes on trying.")
    started = dict.fromkeys(place["job"] for place in _places(status) if place["id"] in new and place["job"])
    ended = sorted(
        (follow_job(client, client.call("GET", f"/jobs/{job}")) for job in started), key=itemgetter("created_at")
    )
    for space, job in {job["space"]: job for job in ended}.items():  # a home's last training has all its rooms
        outcome = f"{job['error']} It trains by itself as readings arrive." if job["error"] else f"{job['status']}."
        click.echo(f"{space}: {'trained.' if job['status'] == 'succeeded' else outcome}", err=True)
        for flag in job["flags"]:
            click.echo(f"  Warning: {flag['message']}", err=True)
    latest: dict[str, Any] = client.call("GET", _HOME_ASSISTANT)
    return latest


def _print_link(title: str, status: dict[str, Any]) -> None:
    state = (
        f"{status['url']}, {'connected' if status['connected'] else 'not connected'}" if status["url"] else "no link"
    )
    click.echo(f"{title}: {state}. {status['error'] or ''}".rstrip())


def _print_home_assistant(status: dict[str, Any]) -> None:
    _print_link("Home Assistant", status)
    if places := _places(status):
        rows = ((it["space"], _sensor_count(it, it in status["areas"]), it["published_as"]) for it in places)
        print_table(("Space", "Sensors", "Entity in Home Assistant"), rows)
    if status["url"] and not status["publishes_through"]:
        click.echo("To get entities in Home Assistant, add the Occupancy integration there, or connect an MQTT broker.")


def _sensor_count(place: dict[str, Any], is_area: bool) -> object:
    if not place["ready"]:
        return "reading history"
    return place["entities"] or ("none: its area is empty or gone" if is_area else "those of its rooms")


def _print_mqtt(status: dict[str, Any]) -> None:
    _print_link("MQTT", status)
    if topics := status["topics"]:
        print_table(("Topic", "Space", "Format"), ((t["topic"], t["space"], t["format"]) for t in topics))


def _print_entities(answer: dict[str, Any]) -> None:
    places = (answer["home"], *answer["areas"])
    rows = ((a["name"], e["entity_id"], e["kind"], e["reason"]) for a in places for e in a["entities"])
    print_table(("Area", "Entity", "Kind", "Left out because"), rows)


COMMANDS = [connect, disconnect, hubs, hub_config]
