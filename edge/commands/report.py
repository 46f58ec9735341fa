"""`edge report`: a farm's inspections as HTML, CSV, JSON and XLSX."""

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
    out: Annotated[Path, typer.Option(help="The HTML file. The CSV, JSON and XLSX go beside it.")] = Path(
        "report.html"
    ),
    turbines: Annotated[
        Path | None, typer.Option(help="The farm's list of names and positions, as CSV, XLSX, KML or KMZ.")
    ] = None,
    day: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="Only this day's inspections, in local time."),
    ] = None,
    client: Annotated[str | None, typer.Option(help="Whom the report is for.")] = None,
    site: Annotated[str | None, typer.Option(help="The wind farm's name.")] = None,
    inspector: Annotated[str | None, typer.Option(help="Who signs the report.")] = None,
    logo: Annotated[
        Path | None, typer.Option(help="A PNG, JPEG or SVG file for the top of the report.")
    ] = None,
) -> None:
    """Write a report for the turbines' owner: results, defects, and what has changed."""
    from edge.logbook.wording import STATUS_WORDS
    from edge.report.contents import ReportHeading
    from edge.report.writing import TABLES, write_report

    written = write_report(
        inputs or [DEFAULT_FOLDER.expanduser()],
        out,
        day.date() if day else None,
        turbines,
        ReportHeading(client, site, inspector),
        logo,
    )
    for chapter in written.current:
        result = f"{chapter.turbine.name}: {STATUS_WORDS[chapter.status].lower()}"
        orders = [*chapter.reasons, *chapter.inspection.doubts] if chapter.inspection else []
        typer.echo(f"{result}. {' '.join(orders)}" if orders else result)
    for problem in written.problems:
        typer.echo(f"Not read in full: {problem.path}: {problem.reason}")
    unreviewed, unsigned = written.unreviewed, written.results.get("not_signed_off", 0)
    if unreviewed or unsigned:
        typer.echo(
            f"Defects not reviewed: {unreviewed}. Turbines to sign off: {unsigned}. "
            "Give the same folder to `edge ground` to review them."
        )
    typer.echo(f"Wrote {out}, and beside it {', '.join(out.with_suffix(suffix).name for suffix in TABLES)}")
