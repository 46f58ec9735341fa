"""`edge run`: the daemon."""

from pathlib import Path
from typing import Annotated

import typer

from edge.link.config import DEFAULT_ADDRESS
from edge.options import BackendOption, ConfigOption, ModelOption, SourceOption, TelemetryOption


def run(
    source: SourceOption = None,
    publish: Annotated[
        str | None, typer.Option(help=f"The link's address. Default: {DEFAULT_ADDRESS}.")
    ] = None,
    config: ConfigOption = None,
    connect: Annotated[
        bool, typer.Option("--connect", help="Connect out to a ground station that binds that address.")
    ] = False,
    keys: Annotated[Path | None, typer.Option(help="The aircraft.key file from `edge keys`.")] = None,
    telemetry: TelemetryOption = None,
    controller: Annotated[
        str | None, typer.Option(help="Where the pilot's status line goes: udp://127.0.0.1:PORT.")
    ] = None,
    model: ModelOption = None,
    backend: BackendOption = None,
    state_dir: Annotated[
        Path | None,
        typer.Option(
            help="The folder for flight records and findings. On Linux: ~/.local/state/hubwatch/PORT."
        ),
    ] = None,
) -> None:
    """Segment and inspect live video, and publish masks, findings and health."""
    from edge.flight.config import overridden, read_config
    from edge.flight.daemon import run_daemon

    settings = read_config(config)
    settings = overridden(
        settings,
        source=source,
        telemetry=telemetry,
        controller=controller,
        state_dir=state_dir,
        link=overridden(settings.link, publish=publish, connect=connect, keys=keys),
        model=overridden(settings.model, bundle=model, backend=backend),
    )
    raise typer.Exit(run_daemon(settings, owns_process=True))
