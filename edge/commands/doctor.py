"""`edge doctor`: the pre-flight check."""

from pathlib import Path
from typing import Annotated

import typer

from edge.errors import HubwatchError
from edge.flight.options import ConfigOption, SourceOption
from edge.options import BackendOption, ModelOption

SERVICE_CONFIG = Path("/etc/hubwatch/hubwatch.yaml")
COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


def doctor(
    config: ConfigOption = None,
    source: SourceOption = None,
    model: ModelOption = None,
    backend: BackendOption = None,
    seconds: Annotated[float, typer.Option(min=0.1, max=600, help="How long to watch the source.")] = 6.0,
) -> None:
    """Check all that a flight needs, and say how to mend what is missing.

    With no --config it checks the service's, if that is installed.
    """
    from edge.doctor.checklist import CheckResult, Outcome, run_checks
    from edge.flight.config import overridden, read_config

    def show(result: CheckResult) -> None:
        outcome = typer.style(f"{result.outcome.value:4}", fg=COLOURS.get(result.outcome.value))
        typer.echo(f"{outcome}  {result.name:13}  {result.text}")

    config = config or (SERVICE_CONFIG if SERVICE_CONFIG.exists() else None)
    settings = read_config(config)
    settings = overridden(
        settings, source=source, model=overridden(settings.model, bundle=model, backend=backend)
    )
    show(CheckResult("Config", Outcome.OK, str(config or "the defaults")))
    failed = []
    for result in run_checks(settings, seconds):
        show(result)
        if result.outcome is Outcome.FAILED:
            failed.append(result.name)
    if failed:
        raise HubwatchError(f"Not ready to fly. Mend: {', '.join(failed)}.")
