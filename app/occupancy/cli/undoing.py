"""Commands that undo an upload, a round of questions or a removal of labels."""

from typing import Any

import click

from occupancy.cli.client import Client, print_table, space_option, with_client
from occupancy.library.connection import space_path

_id_argument = click.argument("number", metavar="ID", type=int)


@click.command()
@space_option
@with_client
def uploads(client: Client, space: str) -> None:
    """List the recent uploads, newest first."""
    client.show(client.call("GET", space_path(space, "uploads")), lambda found: _print_uploads(found["uploads"]))


@click.group()
def undo() -> None:
    """Undo an upload, a round of questions or a removal of labels."""


@undo.command("upload")
@_id_argument
@space_option
@with_client
def undo_upload(client: Client, number: int, space: str) -> None:
    """Put the readings back as they were before it. `occupancy uploads` lists the ids."""
    undone = client.call("DELETE", space_path(space, "uploads", number))
    said = f"Undid upload {number}. Readings removed: {undone['removed']:,}. Restored: {undone['restored']:,}."
    client.show(undone, lambda _: click.echo(said))


@undo.command("round")
@_id_argument
@space_option
@with_client
def undo_round(client: Client, number: int, space: str) -> None:
    """Remove its answers, and go back to the version from before it."""
    undone = client.call("DELETE", space_path(space, "rounds", number))
    client.show(undone, lambda _: click.echo(f"Undid round {number}. Version {undone['active_version']} is active."))


@undo.command("removal")
@_id_argument
@space_option
@with_client
def undo_removal(client: Client, number: int, space: str) -> None:
    """Put back the labels that `occupancy unlabel` removed."""
    client.call("DELETE", space_path(space, "label-removals", number))
    client.show({"restored": number}, lambda _: click.echo("The labels are back."))


def _print_uploads(listed: list[dict[str, Any]]) -> None:
    columns = ("first", "last", "timezone", "stored", "changed", "labels")
    rows = ((x["id"], x["at"], *(x["report"][column] for column in columns), x["why_not"]) for x in listed)
    print_table(("Id", "Uploaded", "First", "Last", "Read in", "Stored", "Changed", "Labels", "Cannot be undone"), rows)


COMMANDS = [uploads, undo]
