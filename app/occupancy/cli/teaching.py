"""Commands that list and remove labels, and ask a round of questions."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import click

from occupancy.cli.client import Client, print_table, space_option, with_client
from occupancy.library.connection import space_path

_ANSWERS: dict[str, dict[str, bool]] = {"y": {"occupied": True}, "n": {"occupied": False}, "s": {"skipped": True}}


@click.command()
@space_option
@click.option("--start")
@click.option("--end")
@with_client
def labels(client: Client, space: str, **period: str | None) -> None:
    """List a space's labels, and say of each whether it teaches."""
    client.show(client.call("GET", space_path(space, "labels"), period), _print_labels)


@click.command()
@click.argument("ids", type=int, nargs=-1, metavar="[ID]...")
@space_option
@click.option("--start", help="With --end, cut this period out of all labels.")
@click.option("--end")
@with_client
def unlabel(client: Client, ids: tuple[int, ...], space: str, **period: str | None) -> None:
    """Remove labels by their ids, or cut a period out of them."""
    if any(period.values()) if ids else not all(period.values()):
        raise click.UsageError("Give either the ids of labels, or both --start and --end.")
    removal = client.call("POST", space_path(space, "label-removals"), json={"ids": ids} if ids else period)
    way_back = f"`occupancy undo removal {removal['id']}` puts them back."
    client.show(removal, lambda _: click.echo(f"Labels changed: {removal['labels']:,}. {way_back}"))


@click.command()
@space_option
@click.option("--limit", default=20, show_default=True, help="How many questions.")
@click.option("--round", "round_id", type=int, help="Go on with a round that is not finished.")
@with_client
def teach(client: Client, space: str, limit: int, round_id: int | None) -> None:
    """Answer a round of questions. Each answer is saved at once, and they teach together at the end."""
    zone = ZoneInfo(client.call("GET", space_path(space))["timezone"] or "UTC")
    if round_id is None:
        current = client.call("POST", space_path(space, "rounds"), json={"limit": limit})
    else:
        current = client.call("GET", space_path(space, "rounds", round_id))
    path = space_path(space, "rounds", current["id"])
    click.echo(f"Round {current['id']}, in {zone} time. Answer y for yes, n for no, s to skip, f to finish.", err=True)
    for question in current["questions"]:
        if question["answer"] or question["skipped"]:
            continue
        when = datetime.fromisoformat(question["at"]).astimezone(zone)
        said = click.prompt(
            f"Was anyone in {space} on {when:%a %d %b at %H:%M}?", type=click.Choice([*_ANSWERS, "f"]), err=True
        )
        if said not in _ANSWERS:
            break
        client.call("PUT", f"{path}/answers/{question['number']}", json=_ANSWERS[said])
    client.show(client.call("POST", f"{path}/finish"), _print_finished)


def _print_labels(found: dict[str, Any]) -> None:
    def cells(label: dict[str, Any]) -> tuple[object, ...]:
        end = None if label["end"] == label["start"] else label["end"]
        return label["start"], end, "occupied" if label["occupied"] else "empty", label["count"]

    rows = [(None, *cells(x), f"column {x['column']}", None) for x in found["column_labels"]]
    for x in found["labels"]:
        source = f"round {x['round']}" if x["round"] else x["source"].replace("_", " ")
        rows.append((x["id"], *cells(x), source, x["why_not"]))
    print_table(("Id", "Start", "End", "Answer", "People", "From", "Why it does not teach"), rows)


def _print_finished(finished: dict[str, Any]) -> None:
    current = finished["round"]
    click.echo(f"Round {current['id']} is finished. Answers: {current['answered']}.")
    if job := finished["job"]:
        click.echo(f"Job {job['id']} learns from them. `occupancy undo round {current['id']}` takes them all back.")


COMMANDS = [labels, unlabel, teach]
