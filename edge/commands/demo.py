"""`edge demo`: the whole product on a rendered turbine."""

from pathlib import Path
from typing import Annotated

import typer

from edge.options import BackendOption, ModelOption


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("hubwatch-demo"),
    browser: Annotated[
        bool | None, typer.Option(help="Open the page. Default: at a desktop's terminal.")
    ] = None,
    wait: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=86_400,
            help="Seconds to wait for the page to be opened. Default: 60 at a terminal, and otherwise 10.",
        ),
    ] = None,
    model: ModelOption = None,
    backend: BackendOption = None,
) -> None:
    """Orbit a rendered turbine through the real daemon, link, page and report, beside last year's photos."""
    from edge.demo import at_a_desktop, fly_demo

    fly_demo(out, model, backend, at_a_desktop() if browser is None else browser, wait)
