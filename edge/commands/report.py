"""`edge report`: the day's inspections as HTML, CSV and JSON."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from edge.ground import DEFAULT_FOLDER


def report(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Folders from the ground station, the aircraft or `edge segment`. Default: this station's."
        ),
    ] = None,
    out: Annotated[Path, typer.Option(help="The HTML file. The CSV and JSON go beside it.")] = Path(
        "report.html"
    ),
    day: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Only this day's visits, in local time.")
    ] = None,
) -> None:
    """Write a report: for each turbine its best view, findings, verdicts and inspected time."""
    from edge.report.writing import RESULT_WORDS, write_report

    for turbine in write_report(inputs or [DEFAULT_FOLDER.expanduser()], out, day.date() if day else None):
        typer.echo(f"{turbine.name}: {RESULT_WORDS[turbine.result].lower()}")
    typer.echo(f"Wrote {out}, {out.with_suffix('.csv').name} and {out.with_suffix('.json').name}")
