"""Command-line options of the commands that read the daemon's config."""

from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[
    Path | None, typer.Option(help="A YAML file like systemd/hubwatch.yaml. Options override it.")
]
TelemetryOption = Annotated[
    str | None,
    typer.Option(help="Where live telemetry comes from: tcp://127.0.0.1:PORT or udp://127.0.0.1:PORT."),
]
SourceOption = Annotated[
    str | None,
    typer.Option(
        help="A video file, a folder, a flight record, a camera, rtsp://, rtmp://, udp://, gst:PIPELINE,"
        " or raw H.264 from h264+tcp://HOST:PORT, h264+unix://PATH, a FIFO or -."
    ),
]
ControllerOption = Annotated[
    str | None, typer.Option(help="Where the pilot's status line goes: udp://127.0.0.1:PORT.")
]
