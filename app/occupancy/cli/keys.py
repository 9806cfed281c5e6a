"""Commands that manage keys."""

from typing import Any
from urllib.parse import quote

import click

from occupancy.access.roles import Role
from occupancy.cli.client import Client, print_table, with_client


@click.group()
def keys() -> None:
    """Make, list and revoke API keys."""


@keys.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice([role.value for role in Role]),
    default=Role.HUB.value,
    show_default=True,
    help="hub can upload, label and predict.",
)
@with_client
def create(client: Client, name: str, role: str) -> None:
    """Make a key, and print it."""

    def for_people(made: dict[str, Any]) -> None:
        click.echo(f"Made the {made['role']} key {made['name']!r}. Copy it now: it is not shown again.", err=True)
        click.echo(made["key"])

    client.show(client.call("POST", "/keys", json={"name": name, "role": role}), for_people)


@keys.command("list")
@with_client
def list_keys(client: Client) -> None:
    """List the named keys."""

    def for_people(found: dict[str, Any]) -> None:
        print_table(("Name", "Role", "Made"), ((k["name"], k["role"], k["created_at"]) for k in found["keys"]))

    client.show(client.call("GET", "/keys"), for_people)


@keys.command()
@click.argument("name")
@with_client
def revoke(client: Client, name: str) -> None:
    """End a key for good."""
    client.call("DELETE", "/keys/" + quote(name, safe=""))
    client.show({"revoked": name}, lambda _: click.echo(f"Revoked {name!r}."))


COMMANDS = [keys]
