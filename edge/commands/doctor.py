"""`edge doctor`: the pre-flight check."""

from pathlib import Path
from typing import Annotated

import typer

from edge.errors import HubwatchError
from edge.options import BackendOption, ConfigOption, ModelOption, SourceOption, TelemetryOption

SERVICE_CONFIG = Path("/etc/hubwatch/hubwatch.yaml")
COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


def doctor(
    config: ConfigOption = None,
    source: SourceOption = None,
    telemetry: TelemetryOption = None,
    model: ModelOption = None,
    backend: BackendOption = None,
    seconds: Annotated[float, typer.Option(min=0.1, max=600, help="How long to watch the source.")] = 6.0,
    save: Annotated[
        Path | None, typer.Option(help="Write a diagnosis to this text file, with no keys or passwords.")
    ] = None,
) -> None:
    """Check all that a flight needs, and say how to mend what is missing.

    With no --config it checks the service's, if that is installed.
    """
    from edge.doctor.checklist import CheckResult, CheckState, run_checks
    from edge.doctor.diagnosis import check_replaceable, write_diagnosis
    from edge.flight.config import Config, overridden, read_config

    if save:
        check_replaceable(save)
    lines: list[str] = []
    failed: list[str] = []

    def show(result: CheckResult) -> None:
        state, rest = f"{result.state.value:4}", f"  {result.name:13}  {result.text}"
        typer.echo(typer.style(state, fg=COLOURS.get(result.state.value)) + rest)
        lines.append(state + rest)
        if result.state is CheckState.FAILED:
            failed.append(result.name)

    config = config or (SERVICE_CONFIG if SERVICE_CONFIG.exists() else None)
    settings = Config()
    try:
        settings = read_config(config)
        chosen = overridden(settings.model, bundle=model, backend=backend)
        settings = overridden(settings, source=source, telemetry=telemetry, model=chosen)
        show(CheckResult("Config", CheckState.OK, str(config or "the defaults")))
        for result in run_checks(settings, seconds):
            show(result)
    except Exception as error:  # A diagnosis is wanted most when the checks themselves fail.
        lines.append(f"The checks stopped: {error}")
        raise
    finally:
        if save:
            write_diagnosis(save, lines, settings)
            typer.echo(f"Wrote {save}")
    if failed:
        raise HubwatchError(f"Not ready to fly. Mend: {', '.join(failed)}.")
