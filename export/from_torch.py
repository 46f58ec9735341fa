"""The project's own checkpoints as flight graphs."""

import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import onnx
import torch

from edge.runtime.bundle import HUB_NETWORK
from edge.vision.inspection.detector import INSPECT, as_settings, from_settings
from edge.vision.inspection.judge import JUDGE
from export.flight_graph import OPSET, Normalisation, Source, flight_graph
from train.checkpoint import load_network, save_network
from train.defects.backbone import BACKBONE_FILE, WINDOW_PX, shipped_backbone
from train.defects.checkpoint import load_defect_networks
from train.defects.judge_network import JUDGE_CLASSES, judge_network
from train.network.hubnet import MEAN, STD

DEFECT_BATCHES = {INSPECT: 4}
"""About what one look at a hub of a few hundred pixels takes."""


def trace(network: torch.nn.Module, size: tuple[int, int], channels: int = 3) -> onnx.ModelProto:
    # The TorchScript exporter takes a second where the newer takes ten, and needs no further package.
    with warnings.catch_warnings(), tempfile.TemporaryDirectory() as folder:
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", torch.jit.TracerWarning)  # Every size is meant to be fixed.
        example, traced = torch.zeros(1, channels, size[1], size[0]), f"{folder}/traced.onnx"
        torch.onnx.export(network.eval(), (example,), traced, opset_version=OPSET, dynamo=False)
        return flight_graph(onnx.load(traced), size, Normalisation(MEAN[:channels], STD[:channels]))


def _checkpoint_attachment(network_name: str, save: Callable[[Path], None]) -> dict[str, bytes]:
    """The file that a bundle carries to fine-tune from."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{network_name}.safetensors"
        save(path)
        return {path.name: path.read_bytes()}


def hub_source(checkpoint: Path) -> Source:
    network, design = load_network(checkpoint)
    graphs = {
        name: trace(network, (width, height), channels)
        for name, (height, width, channels) in design.input_shapes.items()
    }
    half = _checkpoint_attachment(HUB_NETWORK, lambda path: save_network(path, network, design, half=True))
    return Source(HUB_NETWORK, design.classes, graphs, attachments=half)


def defect_source(checkpoint: Path) -> Source:
    networks = load_defect_networks(checkpoint)
    design, backbone = networks.design, shipped_backbone()
    graph = trace(judge_network(backbone, networks.heads), (WINDOW_PX, WINDOW_PX))
    judge = Source(JUDGE, JUDGE_CLASSES, {JUDGE: graph}, 0, {BACKBONE_FILE: backbone.packed()})
    half = _checkpoint_attachment(INSPECT, networks.save)
    settings = design.settings | as_settings(from_settings(design.settings))
    graphs = {INSPECT: trace(networks.proposer, design.size)}
    return Source(INSPECT, design.classes, graphs, 0, half, settings, DEFECT_BATCHES, judge)
