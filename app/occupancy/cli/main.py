"""The list of commands."""

from typing import Any

import click

from occupancy.cli import (
    asking,
    backups,
    control,
    deleting,
    home_assistant_app,
    hubs,
    keys,
    models,
    processes,
    spaces,
    teaching,
    undoing,
    uploading,
)
from occupancy.errors import OccupancyError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OccupancyError as error:
            raise click.ClickException(str(error)) from error


@click.group("occupancy", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="occupancy-service")
def main() -> None:
    """Room occupancy from smart-home sensors, learnt without labels."""


for module in (
    processes,
    home_assistant_app,
    uploading,
    asking,
    spaces,
    control,
    teaching,
    models,
    undoing,
    deleting,
    hubs,
    keys,
    backups,
):
    for command in module.COMMANDS:
        main.add_command(command)
