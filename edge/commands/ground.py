"""`edge ground`: the page, live and at the desk."""

import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from edge.ground import DEFAULT_FOLDER
from edge.link.config import DEFAULT_ADDRESS
from edge.options import BindOption, KeysOption, OpenOption

MORE_SIDES = "top", "underside"


def ground(
    source: Annotated[
        str,
        typer.Argument(
            help="The link's address, tcp://HOST:PORT; a folder from `edge segment`, or with a logbook,"
            " to review; or a flight record to replay."
        ),
    ] = DEFAULT_ADDRESS,
    logbook: Annotated[
        Path | None,
        typer.Option(
            help="The folder for inspections, your review and this end's flight record."
            f" Default: the folder under review, or else {DEFAULT_FOLDER}."
        ),
    ] = None,
    turbines: Annotated[
        Path | None,
        typer.Option(help="The farm's list of turbines, as CSV, XLSX, KML or KMZ. The logbook keeps it."),
    ] = None,
    more_sides: Annotated[
        str | None,
        typer.Option(
            help='What "nothing found" needs beside the front and both sides: top,underside or none.'
        ),
    ] = None,
    smallest_defect_mm: Annotated[
        float | None,
        typer.Option(min=0, help="Each side must show defects this small. 0 takes the limit away."),
    ] = None,
    smallest_defect_percent: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=100,
            help="The same in percent of the hub's diameter. Default: 6. The logbook keeps both.",
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's port; 0 takes a free one.")] = 8080,
    tablet: Annotated[
        bool,
        typer.Option("--tablet", help="Serve other devices too, if they have the token that is printed."),
    ] = False,
    bind: BindOption = False,
    keys: KeysOption = None,
    open: OpenOption = False,
) -> None:
    """Serve the page: the pilot's picture, advice and coverage, and the inspector's review."""
    import segno

    from edge.ground.serving import ground_station
    from edge.logbook.locating.farm_list import read_farm_list

    requirements: dict[str, Any] = {}
    if more_sides is not None:
        requirements["more_sides"] = _sides(more_sides)
    if smallest_defect_mm is not None:
        requirements["smallest_defect_mm"] = smallest_defect_mm or None
    if smallest_defect_percent is not None:
        requirements["smallest_defect_share"] = smallest_defect_percent / 100
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serving = ground_station(
        Path(source) if Path(source).exists() or Path(source).drive or ":" not in source else source,
        logbook and logbook.expanduser(),
        port=port,
        tablet=tablet,
        farm=read_farm_list(turbines) if turbines else None,
        requirements=requirements,
        bind=bind,
        keys=keys,
        open=open,
    )
    with suppress(KeyboardInterrupt), serving as station:
        typer.echo(f"Open {station.url}")
        for url in station.tablet_urls:
            typer.echo(f"On the tablet, scan this or open {url}")
            segno.make(url).terminal(compact=True, border=2)
        if tablet and not station.tablet_urls:
            typer.echo("This computer is on no network: join the tablet's, then start again for its address.")
        typer.echo(f"The logbook is in {station.folder}. Ctrl-C stops.")
        while True:
            time.sleep(3600)


def _sides(text: str) -> tuple[str, ...]:
    words = set(text.lower().replace(",", " ").split()) - {"none"}
    if words - set(MORE_SIDES):
        raise typer.BadParameter("give top, underside, top,underside or none", param_hint="--more-sides")
    return tuple(side for side in MORE_SIDES if side in words)
