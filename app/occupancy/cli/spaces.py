"""Commands that look after spaces, their sensors and their excluded periods."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from occupancy.cli.client import Client, parent_option, print_table, space_option, with_client
from occupancy.library.connection import space_path

named_space_option = click.option("--space", "-s", required=True, help="A room, or a whole home.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask.")


@click.command()
@click.option("--space", "-s", help="Show this one in full.")
@with_client
def spaces(client: Client, space: str | None) -> None:
    """List the spaces, or one space's sensors and their health."""
    if space is None:
        client.show(client.call("GET", "/spaces"), _print_spaces)
    else:
        client.show(client.call("GET", space_path(space)), _print_space)


@click.command()
@space_option
@parent_option
@click.option("--no-parent", is_flag=True, help="Take the space out of its floor or home.")
@click.option("--timezone", help="Such as Europe/Berlin.")
@click.option("--retention-days", type=int, help="Delete readings this much older than the newest one.")
@click.option("--keep-all", is_flag=True, help="End the retention.")
@yes_option
@with_client
def configure(client: Client, space: str, no_parent: bool, keep_all: bool, yes: bool, **settings: Any) -> None:
    """Change a space's home, time zone or retention."""
    changes = {key: value for key, value in settings.items() if value is not None}
    if no_parent and "parent" in changes:
        raise click.UsageError("Give either --parent or --no-parent.")
    if keep_all and "retention_days" in changes:
        raise click.UsageError("Give either --retention-days or --keep-all.")
    if "retention_days" in changes and not yes:
        question = f"Delete readings of {space} once they are {_days(changes['retention_days'])} older than its newest?"
        click.confirm(question, abort=True, err=True)
    changes |= {key: None for key, cleared in (("parent", no_parent), ("retention_days", keep_all)) if cleared}
    client.show(client.call("PATCH", space_path(space), json=changes), _print_space)


@click.command()
@click.argument("sensor")
@space_option
@click.option("--rename", "name", help="Another sensor's name merges the two histories.")
@click.option("--overwrite", is_flag=True, help="In a merge, the later sensor wins where both have a reading.")
@click.option("--kind", help="Such as motion or co2, or auto.")
@click.option(
    "--role",
    type=click.Choice(["start", "hold", "mask", "auto"]),
    help="It only starts occupancy, only holds it, or masks motion.",
)
@click.option("--exclude/--include", "excluded", default=None, help="An excluded sensor is stored, but never used.")
@with_client
def sensor(client: Client, sensor: str, space: str, **fields: Any) -> None:
    """Rename or exclude a sensor, or set its kind or role."""
    changes = {key: value for key, value in fields.items() if value is not None}
    changes |= {key: None for key in ("kind", "role") if changes.get(key) == "auto"}
    changed = client.call("PATCH", space_path(space, "sensors", sensor), json=changes)
    client.show(changed, lambda view: _print_sensors([view]))


@click.command()
@click.argument("start")
@click.argument("end")
@space_option
@click.option("--note")
@with_client
def exclude(client: Client, space: str, **period: str | None) -> None:
    """Keep a period, such as a holiday, out of training. A date alone means its first moment."""
    client.show(client.call("POST", space_path(space, "exclusions"), json=period), lambda x: _print_exclusions([x]))


@click.command()
@space_option
@with_client
def exclusions(client: Client, space: str) -> None:
    """List the excluded periods."""
    client.show(client.call("GET", space_path(space, "exclusions")), lambda x: _print_exclusions(x["exclusions"]))


@click.command("export")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@space_option
@with_client
def export_space(client: Client, file: Path, space: str) -> None:
    """Write a whole space to FILE, a zip archive."""
    client.save(space_path(space, "export"), file)
    client.show({"space": space, "file": str(file)}, lambda _: click.echo(f"Wrote {space} to {file}."))


@click.command("import")
@click.argument("file", type=click.File("rb"))
@named_space_option
@with_client
def import_space(client: Client, file: BinaryIO, space: str) -> None:
    """Make a new space from an exported FILE."""
    client.show(client.call("POST", space_path(space, "import"), content=file.read()), _print_space)


def _print_spaces(answer: dict[str, Any]) -> None:
    if not answer["spaces"]:
        click.echo("There are no spaces yet. `occupancy fit FILE --space NAME` makes one.")
        return
    rows = (
        (
            space["name"],
            space["parent"],
            _model(space),
            len(space["sensors"]),
            f"{space['readings']:,}",
            ", ".join(f"{s['name']} ({_health(s)})" for s in space["sensors"] if _health(s) not in ("ok", "excluded")),
        )
        for space in answer["spaces"]
    )
    print_table(("Space", "Parent", "Version", "Sensors", "Readings", "Needs a look"), rows)


def _print_space(space: dict[str, Any]) -> None:
    kept = f"for {_days(space['retention_days'])}" if space["retention_days"] else "for ever"
    click.echo(f"{space['name']}: version {_model(space)}, time zone {space['timezone'] or 'UTC'}")
    if space["parent"]:
        click.echo(f"Parent: {space['parent']}")
    if space["children"]:
        click.echo(f"Spaces in it: {', '.join(space['children'])}")
    click.echo(f"{space['readings']:,} readings, kept {kept}")
    if space["sensors"]:
        _print_sensors(space["sensors"])


def _print_sensors(sensors: list[dict[str, Any]]) -> None:
    rows = ((s["name"], s["kind"], s["unit"], f"{s['readings']:,}", s["last"], _health(s)) for s in sensors)
    print_table(("Sensor", "Kind", "Unit", "Readings", "Last", "Health"), rows)
    for view in sensors:
        if view["health_detail"] and not view["excluded"]:
            click.echo(f"{view['name']}: {view['health_detail']}")


def _print_exclusions(periods: list[dict[str, Any]]) -> None:
    print_table(("Id", "Start", "End", "Note"), ((x["id"], x["start"], x["end"], x["note"]) for x in periods))


def _days(count: int) -> str:
    return f"{count} day{'' if count == 1 else 's'}"


def _model(space: dict[str, Any]) -> str:
    return f"{space['active_version'] or 'none'}{' (pinned)' if space['pinned'] else ''}"


def _health(view: dict[str, Any]) -> str:
    return "excluded" if view["excluded"] else str(view["health"]).replace("_", " ")


COMMANDS = [spaces, configure, sensor, exclude, exclusions, export_space, import_space]
