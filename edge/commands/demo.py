"""`edge demo`: the whole product on a rendered clip."""

from pathlib import Path
from typing import Annotated

import typer

from edge.options import BackendOption, ModelOption


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("hubwatch-demo"),
    browser: Annotated[
        bool | None, typer.Option(help="Open the live page and the report. Default: at a desktop's terminal.")
    ] = None,
    model: ModelOption = None,
    backend: BackendOption = None,
) -> None:
    """Fly a rendered clip through the real daemon, link, live page and report."""
    from edge.demo import at_a_desktop, fly_demo

    options = [
        *(["--model", str(model)] if model else []),
        *(["--backend", backend.value] if backend else []),
    ]
    fly_demo(out, options, at_a_desktop() if browser is None else browser)
