"""Commands that send history, and fetch it back."""

import sys
from pathlib import Path
from typing import Any, BinaryIO

import click

from occupancy.cli.client import Client, in_flags, parent_option, print_table, space_option, with_client
from occupancy.library.connection import space_path

_timezone_option = click.option("--timezone", help="For times without an offset, such as Europe/Berlin.")


def read_options(command: Any) -> Any:
    for option in (
        click.option("--sensor", help="The sensor's name, where the file gives none."),
        click.option("--decimal", type=click.Choice(["point", "comma"]), help="Settles a number such as 1,250."),
        click.option(
            "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="Settles a date such as 03/04/2026."
        ),
        _timezone_option,
    ):
        command = option(command)
    return command


@click.command()
@click.argument("file", type=click.File("rb"), required=False)
@space_option
@parent_option
@read_options
@click.option("--label", help="A column that holds the truth.")
@click.option("--features", type=click.Choice(["activity", "raw"]))
@click.option("--max-components", type=int)
@click.option("--seed", type=int)
@click.option("--replaces", type=int, metavar="ID", help="Undo this earlier upload first, as after a wrong time zone.")
@click.option("--dry-run", is_flag=True, help="Report on the file, and store nothing.")
@click.option("--no-wait", is_flag=True, help="Return as soon as the job is queued.")
@with_client
def fit(client: Client, file: BinaryIO | None, no_wait: bool, **options: Any) -> None:
    """Upload history and train on it. With no FILE, retrain."""
    body = file.read() if file else b""
    if file and not body.strip():
        raise click.ClickException(f"{file.name} is empty.")
    answer = client.call("POST", "/fit", options, content=body)
    if options["dry_run"]:
        return client.show(answer, _print_report)
    if answer["upload"] and not client.as_json:
        _print_report(answer["upload"])
    job = answer if no_wait else answer | follow_job(client, answer)
    client.show(job, _print_job)
    if job["status"] in ("failed", "cancelled"):
        raise click.ClickException(in_flags(job["error"] or "The job was cancelled."))
    return None


@click.command()
@click.argument("what", type=click.Choice(["readings", "labels", "predictions"]))
@space_option
@click.option("--start")
@click.option("--end")
@click.option("--output", "-o", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path), default="-")
@with_client
def download(client: Client, what: str, space: str, output: Path, **period: str | None) -> None:
    """Write a space's readings, labels or predictions as CSV."""
    path = space_path(space, f"{what}.csv")
    if str(output) == "-":
        client.download(path, sys.stdout.buffer, period)
    else:
        client.save(path, output, period)


def follow_job(client: Client, job: dict[str, Any]) -> dict[str, Any]:
    """Show progress until the job ends."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Queued", total=1)
        return client.follow(
            job["id"],
            lambda now: progress.update(bar, completed=now["progress"], description=now["status"].capitalize()),
        )


def _print_report(report: dict[str, Any]) -> None:
    columns = ("name", "kind", "unit", "readings", "first", "last")
    if sensors := report["sensors"]:
        print_table(("Sensor", *map(str.capitalize, columns[1:])), ([s[c] for c in columns] for s in sensors))
    counts = [f"{report[key]:,} {key}" for key in ("stored", "repeated", "changed", "labels") if report[key]]
    click.echo(f"{report['rows']:,} rows of {report['format']}: {', '.join(counts)}.")
    if report["first"]:
        zone = f" Times without an offset were read as {report['timezone']}." if report["timezone"] else ""
        click.echo(f"The readings run from {report['first']} to {report['last']}.{zone}")
    if report["id"] and (report["changed"] or report["overlapping"]):
        click.echo(f"It overlaps stored readings. `occupancy undo upload {report['id']}` puts them back as they were.")
    print_remarks(report)


def print_remarks(report: dict[str, Any]) -> None:
    for skip in report["skipped"]:
        click.echo(f"Skipped {skip['count']:,}: {skip['reason']} ({skip['example']})")
    for note in report["notes"]:
        click.echo(in_flags(note))


def _print_job(job: dict[str, Any]) -> None:
    if job["status"] == "succeeded":
        state = "is now active" if job["promoted"] else "is kept, but not active"
        click.echo(f"Version {job['model_version']} of {job['space']} {state}. {job['verdict']}")
    elif not job["finished_at"]:
        click.echo(f"Job {job['id']} is {job['status']}.")
    for flag in job["flags"]:
        click.echo(f"Warning: {flag['message']}")


COMMANDS = [fit, download]
