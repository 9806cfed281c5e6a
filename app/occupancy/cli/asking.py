"""Commands that ask for predictions, and teach."""

from typing import Any, BinaryIO

import click

from occupancy.cli.client import Client, print_table, space_option, with_client
from occupancy.cli.uploading import print_remarks, read_options
from occupancy.library.connection import space_path

_STATES = {True: "occupied", False: "empty", None: "unknown"}


def _pairs(readings: tuple[str, ...]) -> dict[str, str]:
    for reading in readings:
        if "=" not in reading:
            raise click.BadParameter(f"{reading!r} is not SENSOR=VALUE. A file goes after --file.")
    return dict(reading.split("=", 1) for reading in readings)


@click.command()
@click.argument("readings", nargs=-1, metavar="[SENSOR=VALUE]...")
@space_option
@click.option("--file", "-f", type=click.File("rb"), help="Predict each row of a file.")
@read_options
@click.option("--at", help="The moment to answer for.  [default: now]")
@click.option("--version", type=int, help="[default: the active one]")
@click.option("--explain", is_flag=True, help="Show each sensor's push for or against.")
@with_client
def predict(client: Client, readings: tuple[str, ...], file: BinaryIO | None, at: str | None, **options: Any) -> None:
    """Say whether a space is occupied. Stores nothing."""
    if file and (readings or at):
        raise click.UsageError("--file takes the place of readings and --at.")
    if file:
        client.show(client.call("POST", "/predict", options, content=file.read()), _print_batch)
    else:
        shared = {key: options.pop(key) for key in ("space", "version", "explain")}
        if unused := [key for key, value in options.items() if value]:
            raise click.UsageError(f"--{unused[0].replace('_', '-')} says how to read a --file, and there is none.")
        client.show(client.call("GET", "/predict", _pairs(readings) | shared | {"at": at}), _print_prediction)


@click.command()
@click.argument("readings", nargs=-1, metavar="[SENSOR=VALUE]...")
@space_option
@click.option("--file", "-f", type=click.File("rb"), help="Store a file's readings.")
@read_options
@with_client
def record(client: Client, readings: tuple[str, ...], file: BinaryIO | None, **options: Any) -> None:
    """Store readings without training, and predict."""
    if bool(file) == bool(readings):
        raise click.UsageError("Give either readings or --file.")
    body = {"content": file.read()} if file else {"json": _pairs(readings)}
    client.show(client.call("POST", "/readings", options, **body), _print_prediction)


@click.command()
@click.argument("state", type=click.Choice(["occupied", "empty"]))
@space_option
@click.option("--at", help="[default: now]")
@click.option("--start", help="With --end, in place of --at.")
@click.option("--end")
@click.option("--count", type=int, help="How many people.")
@with_client
def label(client: Client, state: str, space: str, **fields: Any) -> None:
    """Say what was true. It teaches at the next training."""
    answer = client.call("POST", "/labels", {"space": space}, json=[fields | {"occupied": state == "occupied"}])
    client.show(answer, lambda stored: click.echo(f"Stored label {stored['labels'][0]['id']}."))


@click.command()
@space_option
@click.option("--limit", default=20, show_default=True)
@with_client
def questions(client: Client, space: str, limit: int) -> None:
    """List the moments most worth labelling."""
    answer = client.call("GET", space_path(space, "questions"), {"limit": limit})
    client.show(answer, lambda found: print_table(["At"], ([question["at"]] for question in found["questions"])))


def _print_prediction(row: dict[str, Any]) -> None:
    if row["occupied"] is None:
        cluster = "" if row["cluster"] is None else f"cluster {row['cluster']}, "
        click.echo(f"{row['space']}: {cluster}occupancy unknown. {row['reason']}")
    else:
        people = "" if row["count"] is None else f", about {row['count']:g} people"
        chance = f"{row['probability']:.0%} chance that someone is there"
        click.echo(f"{row['space']}: {_STATES[row['occupied']]} ({chance}{people})")
    for key, words in (("missing", "No reading from"), ("ignored", "Not used by the model:"), ("flags", "Doubts:")):
        if row[key]:
            click.echo(f"{words} {', '.join(row[key])}")
    if pushes := row.get("explanation"):
        print_table(("Sensor", "Push", "Why"), ((p["sensor"], f"{p['push']:+.2f}", p["text"]) for p in pushes))
    if "upload" in row:
        print_remarks(row["upload"])


def _print_batch(batch: dict[str, Any]) -> None:
    """Plain lines: a table of a year's rows would take minutes to lay out."""
    lines = [f"{'At':24}  {'State':8}  Probability  Cluster"]
    for row in batch["predictions"]:
        probability = "" if row["probability"] is None else f"{row['probability']:.2f}"
        cluster = "" if row["cluster"] is None else row["cluster"]
        lines.append(f"{row['at'] or '':24}  {_STATES[row['occupied']]:8}  {probability:11}  {cluster}")
    click.echo("\n".join(lines))


COMMANDS = [predict, record, label, questions]
