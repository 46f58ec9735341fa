"""How every hubwatch program starts, logs and fails."""

import io
import logging
import sys

import typer

from edge.errors import HubwatchError

WORKSTATION_REMEDY = 'In the project, run: pip install ".[train]"'


def new_app(summary: str) -> typer.Typer:
    # Typer's tracebacks print local variables, which may hold a stream's password.
    return typer.Typer(
        help=summary, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )


def run_app(app: typer.Typer, workstation: bool = False) -> None:
    """Run a command; a fault that the user can mend becomes one line and exit status 1."""
    for stream in sys.stdout, sys.stderr:  # Into a pipe or a file, Windows writes a code page of 256 letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    for package in ("edge", "train", "calib", "export"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        app()
    except (HubwatchError, OSError) as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError as error:
        remedy = WORKSTATION_REMEDY if workstation else "Install hubwatch again, with its requirements."
        sys.exit(f"error: {error.name} is missing. {remedy}")
