"""The `edge-export` program. Only `bundle` needs the workstation's packages."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from calib.frames import DEFAULT_COUNT, MAX_COUNT
from calib.histogram import Method
from edge.console import new_app, run_app
from edge.errors import HubwatchError
from edge.options import Backend, BackendOption, ModelOption
from edge.runtime.bundle import Precision
from edge.runtime.installed import default_bundle
from export.install import install_bundle, prove, roll_back

app = new_app("Make bundles on a workstation, and put them into service on a Jetson.")
_RESTART = "It is the default now; a running daemon takes it up at its next start."
Triple = tuple[float, float, float]


class Colours(str, Enum):
    RGB = "rgb"
    BGR = "bgr"


@app.command()
def bundle(
    out: Annotated[Path, typer.Option(help="A new folder, or a bundle to update.")],
    calibration: Annotated[
        list[Path],
        typer.Option(help="A photo, folder of photos or video like your flights. Repeat for more."),
    ],
    network: Annotated[
        Path | None, typer.Argument(help="A checkpoint from edge-train, or your own .onnx file.")
    ] = None,
    inspect: Annotated[Path | None, typer.Option(help="A checkpoint of the defect network.")] = None,
    labelled: Annotated[
        Path | None, typer.Option(help="A split to gate on. Without it, the gate is agreement with float.")
    ] = None,
    frames: Annotated[int, typer.Option(min=4, max=MAX_COUNT, help="Frames to choose.")] = DEFAULT_COUNT,
    method: Annotated[Method | None, typer.Option(help="The range method to try first.")] = None,
    size: Annotated[
        tuple[int, int] | None,
        typer.Option(min=32, max=4096, help="ONNX: the input's WIDTH HEIGHT, if open."),
    ] = None,
    colours: Annotated[Colours | None, typer.Option(case_sensitive=False, help="ONNX: colour order.")] = None,
    mean: Annotated[Triple | None, typer.Option(help="ONNX: taken from pixels of 0 to 255.")] = None,
    std: Annotated[Triple | None, typer.Option(help="ONNX: what they are then divided by.")] = None,
    hub_class: Annotated[int | None, typer.Option(min=0, help="ONNX: the hub's output channel.")] = None,
) -> None:
    """Export FP32, FP16 and calibrated INT8 graphs, if they keep the network's accuracy."""
    if not (network or inspect):
        raise HubwatchError("Nothing to export. Give a checkpoint, an .onnx file or --inspect.")
    from export.flight_graph import Normalisation
    from export.from_onnx import onnx_source
    from export.pipeline import Options, export_bundle

    if network and network.suffix.lower() == ".onnx":
        if not (colours and mean and std):
            raise HubwatchError("An ONNX file needs --colours, --mean and --std, as it was trained.")
        hub = onnx_source(network, size, Normalisation(mean, std, colours is Colours.RGB), hub_class)
    elif size or colours or mean or std or hub_class is not None:
        raise HubwatchError("--size, --colours, --mean, --std and --hub-class are for an .onnx file only.")
    elif network:
        from export.from_torch import hub_source

        hub = hub_source(network)
    else:
        hub = None
    defects = None
    if inspect:
        from export.from_torch import defect_source

        defects = defect_source(inspect)
    written = export_bundle(out, hub, defects, Options(calibration, labelled, frames, method))
    print(f"Wrote {written.name} to {written.folder}.")


@app.command()
def engine(
    model: ModelOption = None,
    precision: Annotated[Precision, typer.Option(case_sensitive=False)] = Precision.INT8,
) -> None:
    """Build and verify a bundle's TensorRT engines on this GPU, also those that failed before."""
    print(prove(model or default_bundle(), Backend.TENSORRT, precision))


@app.command()
def install(folder: Annotated[Path, typer.Argument(help="A bundle.")], backend: BackendOption = None) -> None:
    """Copy a bundle in, build and verify its engines, and only then make it the default. Works offline."""
    print(install_bundle(folder, backend), _RESTART)


@app.command()
def rollback(backend: BackendOption = None) -> None:
    """Go back to the bundle that was the default before."""
    print(roll_back(backend), _RESTART)


def main() -> None:
    run_app(app, workstation=True)
