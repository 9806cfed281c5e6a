"""Commands that steer a space's answer, and look back on it."""

from typing import Any

import click

from occupancy.cli.client import STATES, Client, print_table, space_option, with_client
from occupancy.library.connection import space_path

_FALSE_OFFS = {"motion": "motion came at once", "person": "you said so", None: ""}
_AUTO = "auto"


def _seconds(_: click.Context, __: click.Parameter, text: str | None) -> int | str | None:
    if text is not None and text != _AUTO and not text.isdecimal():
        raise click.BadParameter(f"{text!r} is neither a number of seconds nor {_AUTO}.")
    return text if text in (None, _AUTO) else int(str(text))


@click.command()
@space_option
@click.option("--min-hold", "min_hold_seconds", metavar="SECONDS|auto", callback=_seconds, help="Stay on this long.")
@click.option("--max-hold", "max_hold_seconds", metavar="SECONDS|auto", callback=_seconds, help="Go off by then.")
@click.option("--preference", type=click.Choice(["comfort", "balanced", "energy"]), help="Which way to err.")
@with_client
def control(client: Client, space: str, **controls: int | str | None) -> None:
    """Show or set how long a room stays occupied after its last detector goes off."""
    changes = {key: None if value == _AUTO else value for key, value in controls.items() if value is not None}
    path = space_path(space)
    client.show(client.call("PATCH", path, json=changes) if changes else client.call("GET", path), _print_controls)


@click.command()
@click.argument("state", type=click.Choice(["occupied", "empty", "end"]))
@space_option
@click.option("--minutes", default=60.0, show_default=True)
@with_client
def override(client: Client, state: str, space: str, minutes: float) -> None:
    """Say that somebody is here, or that nobody is, for a while. `end` ends that early."""
    path = space_path(space, "override")
    if state == "end":
        client.call("DELETE", path)
        client.show({"override": None}, lambda _: click.echo(f"{space} has no override."))
    else:
        client.show(
            client.call("PUT", path, json={"occupied": state == "occupied", "minutes": minutes}), _print_override
        )


@click.command()
@space_option
@click.option("--start")
@click.option("--end")
@click.option("--offs", is_flag=True, help="List only the times that it went off.")
@click.option("--limit", default=20, show_default=True)
@with_client
def answers(client: Client, space: str, offs: bool, **query: Any) -> None:
    """List what was really answered and why, newest first."""
    found = client.call("GET", space_path(space, "answers"), query | {"occupied": False if offs else None})
    client.show(found, lambda listed: _print_answers(listed["answers"]))


@click.command("still-there")
@space_option
@click.option("--at", help="The time of an off, as `occupancy answers` lists it.  [default: the latest]")
@with_client
def still_there(client: Client, space: str, at: str | None) -> None:
    """Say that a room went off while you were in it."""
    off = client.call("POST", space_path(space, "false-offs"), json={"at": at})
    client.show(off, lambda answer: _print_answers([answer]))


@click.command()
@space_option
@click.option("--start", help="[default: 14 days before the end]")
@click.option("--end", help="[default: the newest reading]")
@with_client
def report(client: Client, space: str, **period: str | None) -> None:
    """Estimate how the service has done beside plain motion timeouts."""
    client.show(client.call("GET", space_path(space, "report"), period), _print_report)


def _print_controls(space: dict[str, Any]) -> None:
    for title, key in (("Minimum hold", "min_hold_seconds"), ("Maximum hold", "max_hold_seconds")):
        click.echo(f"{title}: {_AUTO if space[key] is None else f'{space[key]} seconds'}")
    click.echo(f"Preference: {space['preference']}")
    for sensor in space["sensors"]:
        if sensor["role"]:
            click.echo(f"Role of {sensor['name']}: {sensor['role']}")
    if space["override"]:
        _print_override(space["override"])


def _print_override(running: dict[str, Any]) -> None:
    click.echo(f"It answers {STATES[running['occupied']]} until {running['end']}.")


def _print_answers(listed: list[dict[str, Any]]) -> None:
    rows = (
        (x["at"], STATES[x["occupied"]], x["model_version"], x["summary"], _FALSE_OFFS[x["false_off"]]) for x in listed
    )
    print_table(("At", "Answer", "Version", "Reason", "False off"), rows)


def _print_report(whole: dict[str, Any]) -> None:
    click.echo(f"From {whole['start']} to {whole['end']}. Figures are for a day, and times are in minutes.")
    columns = ("false_offs_per_day", "minutes_on_empty_per_day", "minutes_off_occupied_per_day", "minutes_to_clear")
    for part in (whole, *whole["rooms"]):
        click.echo(f"\n{part['space']}: {part['summary']}")
        rows = (
            (f"{x['timeout_minutes']} min timeout" if x["timeout_minutes"] else "This service", *map(x.get, columns))
            for x in part["methods"]
        )
        print_table(("", "False offs", "On while empty", "Off while occupied", "Time to clear"), rows)
        if (recorded := part["recorded"])["offs"]:
            click.echo(f"Of {recorded['offs']:,} real offs, {recorded['false_offs']:,} are known to have been false.")
    click.echo(f"\n{whole['note']}")


COMMANDS = [control, override, answers, still_there, report]
