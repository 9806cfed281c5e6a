"""Commands that run the service."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from occupancy.settings import Settings

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="OCCUPANCY_DATA_DIR",
    help="Where the database and the key are.  [default: ~/.local/share/occupancy]",
)
host_option = click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in.")
port_option = click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))


def load_settings(data_dir: Path | None) -> "Settings":
    """Read the settings, and set this process up by them."""
    # Must precede numpy. On matrices as small as ours, more threads only take cores from serving.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from pydantic import ValidationError

    from occupancy.logs import start_logging
    from occupancy.settings import Settings

    try:
        settings = Settings() if data_dir is None else Settings(data_dir=data_dir)
    except ValidationError as error:
        causes = (f"OCCUPANCY_{str(cause['loc'][0]).upper()}: {cause['msg']}." for cause in error.errors())
        raise click.ClickException(" ".join(causes)) from None
    # Large uploads and downloads pass through nameless files, and /tmp is often in memory. Must precede sqlite3.
    os.environ.setdefault("TMPDIR", str(settings.data_dir.absolute()))
    start_logging(settings)
    return settings


def exit_on_sigterm(status: int = 0) -> None:
    """By default the signal would skip our shutdown. uvicorn raises it again after its own."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(status))


@click.command()
@host_option
@port_option
@data_dir_option
@click.option("--no-worker", is_flag=True, help="Leave training to workers that run elsewhere.")
def serve(host: str, port: int, data_dir: Path | None, no_worker: bool) -> None:
    """Run the service."""
    settings = load_settings(data_dir)
    from occupancy.server.serve import serve

    exit_on_sigterm()
    serve(settings, host, port, worker=not no_worker)


@click.command()
@data_dir_option
@click.option(
    "--heartbeat-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Touch this file each second while the database answers, for a health check.",
)
def worker(data_dir: Path | None, heartbeat_file: Path | None) -> None:
    """Run a worker alone."""
    settings = load_settings(data_dir)
    from occupancy.worker.process import run_worker

    exit_on_sigterm()
    run_worker(settings, heartbeat_file)


@click.command()
@data_dir_option
def migrate(data_dir: Path | None) -> None:
    """Bring the database up to this release, as `serve` and `worker` do."""
    settings = load_settings(data_dir)
    from occupancy.store.database import Database
    from occupancy.store.migrate import migrate

    with closing(Database(settings)) as database:
        migrate(database)
    click.echo("The database is up to date.")


@click.command()
@host_option
@port_option
def demo(host: str, port: int) -> None:
    """Run the service on a simulated home. Nothing is kept."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="occupancy-demo-") as scratch:
        settings = load_settings(Path(scratch)).model_copy(update={"database_url": None})
        from occupancy.demo.tour import prepare_demo
        from occupancy.server.serve import serve

        exit_on_sigterm()
        serve(settings, host, port, worker=True, prepare=prepare_demo)


COMMANDS = [serve, worker, migrate, demo]
