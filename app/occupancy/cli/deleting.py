"""Commands that delete for good."""

import click

from occupancy.cli.client import Client, space_option, with_client
from occupancy.cli.spaces import named_space_option, yes_option
from occupancy.library.connection import space_path


@click.group()
def delete() -> None:
    """Delete a space, a sensor, a version or an excluded period."""


@delete.command("space")
@named_space_option
@click.option("--rooms", is_flag=True, help="Delete the spaces in it too. Otherwise they move up a level.")
@yes_option
@with_client
def delete_space(client: Client, space: str, rooms: bool, yes: bool) -> None:
    """Delete a space with all of its readings, labels, versions and jobs."""
    if not yes:
        counts = _reading_counts(client, space, rooms)
        what = f"{', '.join(counts)} with {'their' if len(counts) > 1 else 'its'} {sum(counts.values()):,} readings"
        click.confirm(f"Delete {what}?", abort=True, err=True)
    _delete(client, space_path(space), f"the space {space}", rooms=rooms)


@delete.command("sensor")
@click.argument("sensor")
@space_option
@yes_option
@with_client
def delete_sensor(client: Client, sensor: str, space: str, yes: bool) -> None:
    """Delete a sensor with all of its readings."""
    if not yes:
        click.confirm(f"Delete every reading of {sensor} in {space}?", abort=True, err=True)
    _delete(client, space_path(space, "sensors", sensor), f"the sensor {sensor}")


@delete.command("version")
@click.argument("version", type=int)
@space_option
@with_client
def delete_version(client: Client, version: int, space: str) -> None:
    """Delete any version but the active one."""
    _delete(client, space_path(space, "models", version), f"version {version}")


@delete.command("exclusion")
@click.argument("exclusion_id", metavar="ID", type=int)
@space_option
@with_client
def delete_exclusion(client: Client, exclusion_id: int, space: str) -> None:
    """Let an excluded period teach again."""
    _delete(client, space_path(space, "exclusions", exclusion_id), f"exclusion {exclusion_id}")


def _reading_counts(client: Client, space: str, rooms: bool) -> dict[str, int]:
    view = client.call("GET", space_path(space))
    counts = {space: view["readings"]}
    for child in view["children"] if rooms else ():
        counts |= _reading_counts(client, child, rooms)
    return counts


def _delete(client: Client, path: str, what: str, **query: bool) -> None:
    client.call("DELETE", path, query)
    client.show({"deleted": what}, lambda _: click.echo(f"Deleted {what}."))


COMMANDS = [delete]
