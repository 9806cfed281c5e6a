"""Commands that ask for predictions, and teach."""

from typing import Any, BinaryIO

import click

from occupancy.cli.client import STATES, Client, parent_option, print_table, space_option, with_client
from occupancy.cli.uploading import print_remarks, read_options
from occupancy.library.connection import space_path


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
@click.option("--explain", is_flag=True, help="Say why, and show each sensor's push for or against.")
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
@parent_option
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
@space_option
@click.option("--at", help="The moment to look ahead from.  [default: now]")
@click.option("--hours", default=4.0, show_default=True, help="How far to look ahead.")
@click.option("--step", default=60, show_default=True, help="In minutes.")
@with_client
def forecast(client: Client, **query: Any) -> None:
    """Give the chance that a space is occupied in the hours to come."""
    client.show(client.call("GET", "/forecast", query), _print_forecast)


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


def _state(row: dict[str, Any]) -> str:
    return "asleep" if row["asleep"] else STATES[row["occupied"]]


def _chance(probability: float | None) -> str:
    return "" if probability is None else f"{probability:.0%}"


def _print_prediction(row: dict[str, Any]) -> None:
    if row["occupied"] is None:
        cluster = "" if row["cluster"] is None else f"cluster {row['cluster']}, "
        click.echo(f"{row['space']}: {cluster}occupancy unknown. {row['reason']}")
    else:
        count = row["count"]
        people = f", about {count:g} {'person' if count == 1 else 'people'}" if count else ""
        state = "occupied, asleep" if row["asleep"] else STATES[row["occupied"]]
        click.echo(f"{row['space']}: {state} ({_chance(row['probability'])} chance that someone is there{people})")
        if summary := row.get("summary"):
            click.echo(summary)
    for key, words in (("missing", "No reading from"), ("ignored", "Not used by the model:"), ("flags", "Doubts:")):
        if row[key]:
            click.echo(f"{words} {', '.join(row[key])}")
    if pushes := row.get("explanation"):
        print_table(("Sensor", "Push", "Why"), ((p["sensor"], f"{p['push']:+.2f}", p["text"]) for p in pushes))
    if rooms := row.get("rooms"):
        lines = ((r["space"], _state(r), _chance(r["probability"]), r.get("summary") or r["reason"]) for r in rooms)
        print_table(("Space", "State", "Chance", "Reason"), lines)
    if "upload" in row:
        print_remarks(row["upload"])


def _print_forecast(ahead: dict[str, Any]) -> None:
    if all(step["probability"] is None for step in ahead["forecast"]):
        click.echo(f"{ahead['space']}: no forecast. {ahead['reason'] or '`occupancy predict` says why.'}")
        return
    print_table(("At", "Chance"), ((step["at"], _chance(step["probability"])) for step in ahead["forecast"]))
    for key, words in (("next_occupied", "Next arrival"), ("next_empty", "Next departure")):
        click.echo(f"{words}: {ahead[key] or 'none expected in this period'}")


def _print_batch(batch: dict[str, Any]) -> None:
    """Plain lines: a table of a year's rows would take minutes to lay out."""
    lines = [f"{'At':24}  {'State':8}  Probability  Cluster"]
    for row in batch["predictions"]:
        probability = "" if row["probability"] is None else f"{row['probability']:.2f}"
        cluster = "" if row["cluster"] is None else row["cluster"]
        lines.append(f"{row['at'] or '':24}  {_state(row):8}  {probability:11}  {cluster}")
    click.echo("\n".join(lines))


COMMANDS = [predict, forecast, record, label, questions]
