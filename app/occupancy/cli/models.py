"""Commands for model versions, and for the jobs that make them."""

from typing import Any
from urllib.parse import quote

import click

from occupancy.cli.client import Client, print_table, space_option, with_client
from occupancy.library.connection import space_path


@click.command()
@click.argument("version", type=int, required=False)
@space_option
@with_client
def models(client: Client, version: int | None, space: str) -> None:
    """List a space's versions, or show the states of one VERSION."""
    if version is None:
        client.show(client.call("GET", space_path(space, "models")), lambda found: _print_versions(found["models"]))
    else:
        client.show(client.call("GET", space_path(space, "models", version)), _print_version)


@click.command()
@click.argument("a", type=int, required=False)
@click.argument("b", type=int, required=False)
@space_option
@click.option("--start", help="[default: a week before the end]")
@click.option("--end", help="[default: the newest reading]")
@with_client
def compare(client: Client, space: str, **query: Any) -> None:
    """Replay stored readings through two versions: by default the active one and the newest other."""
    client.show(client.call("GET", space_path(space, "compare"), query), _print_comparison)


@click.command()
@click.argument("version", type=int)
@space_option
@with_client
def activate(client: Client, version: int, space: str) -> None:
    """Make a version the one that answers."""
    client.show(client.call("POST", space_path(space, "models", version, "activate")), _print_active)


@click.command()
@click.argument("version", type=int)
@space_option
@with_client
def pin(client: Client, version: int, space: str) -> None:
    """Make a version the one that answers, whatever is trained later."""
    client.show(client.call("POST", space_path(space, "models", version, "pin")), _print_active)


@click.command()
@space_option
@with_client
def unpin(client: Client, space: str) -> None:
    """Let new versions take over again."""
    client.call("DELETE", space_path(space, "pin"))
    client.show({"pinned": False}, lambda _: click.echo(f"{space} is not pinned."))


@click.command()
@space_option
@with_client
def rollback(client: Client, space: str) -> None:
    """Go back to the newest earlier version that has been active. New versions are held back until `resume`."""
    client.show(client.call("POST", space_path(space, "rollback")), _print_active)


@click.command()
@space_option
@with_client
def resume(client: Client, space: str) -> None:
    """After going back to an older version, let new ones take over again."""
    client.call("DELETE", space_path(space, "rejection"))
    client.show({"rejected_version": None}, lambda _: click.echo(f"Updates of {space} have resumed."))


@click.command()
@click.option("--space", "-s", help="[default: all]")
@click.option("--limit", default=20, show_default=True)
@with_client
def jobs(client: Client, **query: Any) -> None:
    """List training jobs, newest first."""
    client.show(client.call("GET", "/jobs", query), lambda found: _print_jobs(found["jobs"]))


@click.command()
@click.argument("job")
@with_client
def cancel(client: Client, job: str) -> None:
    """Cancel a job. The readings that came with it stay."""
    client.show(client.call("POST", f"/jobs/{quote(job, safe='')}/cancel"), lambda ended: _print_jobs([ended]))


def _print_versions(versions: list[dict[str, Any]]) -> None:
    if not versions:
        click.echo("There are no versions yet. `occupancy fit FILE` trains one.")
        return
    rows = (
        (v["version"], _standing(v), _minute(v["created_at"]), v["trigger"], v["states"], v["labels"], v["verdict"])
        for v in versions
    )
    print_table(("Version", "Status", "Trained (UTC)", "Trigger", "States", "Labels", "Verdict"), rows)


def _print_version(version: dict[str, Any]) -> None:
    _print_versions([version])
    if window := version["window"]:
        click.echo(f"Learnt from {window['start']} to {window['end']}")
    click.echo(f"Sensors: {', '.join(f'{name} ({kind})' for name, kind in version['sensors'].items())}")
    rows = (
        (index, _percent(state["weight"]), _percent(state["probability"]), state["level"], state["description"])
        for index, state in enumerate(version["components"])
    )
    print_table(("State", "Share", "Occupied", "Level", "Description"), rows)
    for flag in version["flags"]:
        click.echo(f"Warning: {flag['message']}")
    for warning in version["warnings"]:
        if ids := warning["labels"]:
            click.echo(f"These labels of {warning['space']} disagree with its detectors: {' '.join(map(str, ids))}")


def _print_comparison(comparison: dict[str, Any]) -> None:
    period = f"From {comparison['start']} to {comparison['end']}"
    rivals = {f"Version {version['version']}": version for version in comparison["versions"]}
    if len(rivals) > 1 and comparison["agreement"] is not None:
        both = f"the time in which both answer, which is {comparison['compared_share']:.0%} of it"
        click.echo(f"{period} they agree for {comparison['agreement']:.1%} of {both}.")
    else:
        click.echo(f"{period}:")
    if timeout := comparison["motion_timeout"]:
        rivals[f"Motion, {timeout['timeout_minutes']} min timeout"] = timeout
    rows = (
        (name, _percent(x["occupied_share"]), x["flips_per_day"], _percent(x["accuracy"]), x.get("held_out_labels"))
        for name, x in rivals.items()
    )
    print_table(("", "Occupied", "Flips a day", "Accuracy", "Unseen labels"), rows)


def _print_active(version: dict[str, Any]) -> None:
    click.echo(f"Version {version['version']} is {_standing(version)}.")


def _print_jobs(found: list[dict[str, Any]]) -> None:
    rows = (
        (
            job["id"],
            job["space"],
            f"running, {job['progress']:.0%}" if job["status"] == "running" else job["status"],
            _minute(job["created_at"]),
            job["trigger"],
            job["model_version"],
            job["error"] or job["verdict"],
        )
        for job in found
    )
    print_table(("Job", "Space", "Status", "Queued (UTC)", "Trigger", "Version", "Outcome"), rows)


def _standing(version: dict[str, Any]) -> str:
    if version["active"]:
        return "pinned" if version["pinned"] else "active"
    if version["rejected"]:
        return "rejected"
    return "" if version["promoted"] else "held back"


def _minute(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


COMMANDS = [models, compare, activate, pin, unpin, rollback, resume, jobs, cancel]
