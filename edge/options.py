"""Command-line options that several commands share."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer


class Backend(str, Enum):
    TENSORRT = "tensorrt"
    ONNXRUNTIME = "onnxruntime"


ModelOption = Annotated[Path | None, typer.Option(help="A bundle's folder. Default: the shipped bundle.")]
BackendOption = Annotated[
    Backend | None, typer.Option(help="Default: tensorrt where there is a GPU, else onnxruntime.")
]

# For the commands that read the daemon's config.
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

# For the link's ground end.
BindOption = Annotated[
    bool, typer.Option("--bind", help="Wait at this address for an aircraft that connects out.")
]
KeysOption = Annotated[Path | None, typer.Option(help="This station's key file, from `edge keys`.")]
OpenOption = Annotated[bool, typer.Option("--open", help="Go beyond this machine without keys, unencrypted.")]
