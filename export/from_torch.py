"""The project's own checkpoints as flight graphs."""

import tempfile
import warnings
from pathlib import Path

import onnx
import torch

from edge.runtime.bundle import HUB_NETWORK
from edge.vision.inspection.detector import INSPECT
from edge.vision.inspection.judge import JUDGE
from edge.vision.inspection.scanner import CLASSES
from export.flight_graph import OPSET, Normalisation, Source, flight_graph
from train.checkpoint import checkpoint_bytes, halved, load_network
from train.defects.backbone import BACKBONE_FILE, WINDOW_PX, shipped_backbone
from train.defects.checkpoint import SHIPPED_CHECKPOINT, load_defect_networks
from train.defects.judge_network import JUDGE_CLASSES, judge_network
from train.defects.network import TILE_PX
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


def hub_source(checkpoint: Path) -> Source:
    network, design = load_network(checkpoint)
    graphs = {
        name: trace(network, (width, height), channels)
        for name, (height, width, channels) in design.input_shapes.items()
    }
    to_fine_tune = {
        f"{HUB_NETWORK}.safetensors": checkpoint_bytes({"network": halved(network)}, design=design)
    }
    return Source(HUB_NETWORK, design.classes, graphs, attachments=to_fine_tune)


def defect_source(checkpoint: Path) -> Source:
    networks, backbone = load_defect_networks(checkpoint), shipped_backbone()
    graph = trace(judge_network(backbone, networks.heads), (WINDOW_PX, WINDOW_PX))
    judge = Source(JUDGE, JUDGE_CLASSES, {JUDGE: graph}, 0, {BACKBONE_FILE: backbone.packed()})
    graphs = {INSPECT: trace(networks.proposer, (TILE_PX, TILE_PX))}
    to_fine_tune = {SHIPPED_CHECKPOINT.name: networks.packed()}
    return Source(INSPECT, CLASSES, graphs, 0, to_fine_tune, networks.settings, DEFECT_BATCHES, judge)
