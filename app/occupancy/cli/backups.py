"""Commands that work on the database itself, whether or not the service is running."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from occupancy.cli.processes import data_dir_option, exit_on_sigterm, load_settings

if TYPE_CHECKING:
    from occupancy.store.backup import Contents


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path))
@data_dir_option
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, data_dir: Path | None, force: bool) -> None:
    """Save the whole database to FILE, or with - to standard output."""
    settings = load_settings(data_dir)
    from occupancy.store.backup import back_up
    from occupancy.store.database import Database
    from occupancy.store.whole_file import whole_file

    exit_on_sigterm(status=1)
    to_stdout = str(file) == "-"
    if to_stdout and sys.stdout.isatty():
        raise click.ClickException("A terminal would garble the backup. Redirect it, and give Docker the option -T.")
    if not to_stdout and file.exists() and not (force and file.is_file()):
        raise click.ClickException(f"{file} exists. Choose another name, or replace an older backup with --force.")
    with _file_errors_reported("No backup was made"), closing(Database(settings, create=False)) as database:
        if database.sqlite_path and file.resolve() == database.sqlite_path.resolve():
            raise click.ClickException(f"{file} is the database itself. Choose another name.")
        if to_stdout:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            contents = back_up(database, sys.stdout.buffer, settings.data_dir)
            sys.stdout.buffer.flush()
        else:
            with whole_file(file) as target:
                contents = back_up(database, target, file.parent)
    click.echo(f"Saved {_in_words(contents)}.", err=to_stdout)


@click.command()
@click.argument("file", type=click.File("rb"))
@data_dir_option
@click.option("--replace", is_flag=True, help="Needed if the database holds data, which is first saved to a file.")
def restore(file: BinaryIO, data_dir: Path | None, replace: bool) -> None:
    """Load a backup, made on either kind of database."""
    settings = load_settings(data_dir)
    from occupancy.store.backup import restore
    from occupancy.store.database import Database

    with _file_errors_reported("Nothing was restored"), closing(Database(settings)) as database:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        contents, replaced = restore(database, file, settings.data_dir, replace=replace)
    click.echo(f"Restored {_in_words(contents)}.")
    if contents.keys_left_out:
        names = ", ".join(contents.keys_left_out)
        click.echo(f"These admin keys were left out, since they may have been revoked meanwhile: {names}.")
        click.echo("Make new ones with `occupancy keys create`.")
    if replaced:
        click.echo(f"What the database held before is in {replaced}")


@contextmanager
def _file_errors_reported(outcome: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f" ({Path(error.filename).parent})" if error.filename else ""
        raise click.ClickException(f"{outcome}: {error.strerror}{place}.") from error


def _in_words(contents: "Contents") -> str:
    counts = ((contents.spaces, "space"), (contents.readings, "reading"), (contents.versions, "model version"))
    return ", ".join(f"{count:,} {noun}{'' if count == 1 else 's'}" for count, noun in counts)


COMMANDS = [backup, restore]
