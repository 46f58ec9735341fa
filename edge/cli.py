"""The `edge` program: each module of `edge.commands` holds the command of its name."""

import importlib
import pkgutil
from typing import Annotated

import typer

from edge import commands
from edge.console import new_app, run_app
from edge.version import __version__


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"hubwatch {__version__}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the release.")
    ] = False,
) -> None:
    pass


def make_app() -> typer.Typer:
    app = new_app("Segment and inspect wind-turbine hubs, on the aircraft and on the ground.")
    app.callback()(_options)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command()(getattr(importlib.import_module(f"edge.commands.{module.name}"), module.name))
    return app


def main() -> None:
    run_app(make_app())
