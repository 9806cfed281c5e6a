"""The command that the Home Assistant app's image runs."""

import os
from pathlib import Path

import click

from occupancy.cli.processes import data_dir_option, exit_on_sigterm, host_option, load_settings, port_option


@click.command(hidden=True)
@host_option
@port_option
@data_dir_option
@click.option("--supervisor", "supervisor_url", required=True, help="The address of the Supervisor's API.")
def home_assistant_app(host: str, port: int, data_dir: Path | None, supervisor_url: str) -> None:
    """Run the service under Home Assistant's Supervisor."""
    if not (token := os.environ.pop("SUPERVISOR_TOKEN", None)):
        raise click.ClickException("SUPERVISOR_TOKEN is not set, so this is not an app. Use `occupancy serve`.")
    settings = load_settings(data_dir)
    from pydantic import SecretStr

    from occupancy.supervised.startup import serve_as_app
    from occupancy.supervised.supervisor import Supervisor

    exit_on_sigterm()
    serve_as_app(settings, Supervisor(supervisor_url, SecretStr(token)), host, port)


COMMANDS = [home_assistant_app]
