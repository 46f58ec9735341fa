"""A bundle: a folder of ONNX graphs, their weights and reference outputs, listed in manifest.json."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TypeVar

import msgspec

from edge.errors import HubwatchError
from edge.formats import check_json_format

FORMAT_VERSION = 3
"""2 adds passes, and channels after the classes. 3 adds the judge, without which scores would be wrong."""
MANIFEST = "manifest.json"
SHIPPED_BUNDLE = Path(__file__).resolve().parents[1] / "models" / "hub"
HUB_NETWORK = "hub"
ZERO_CODE = 128
"""Of an 8-bit matrix. They are unsigned, since TensorRT's parser widens signed ones to 32 bits."""
_REMEDY = "Copy the whole bundle again, or make a new one with edge-export."

Stored = TypeVar("Stored")


class Precision(str, Enum):
    INT8 = "int8"
    FP16 = "fp16"
    FP32 = "fp32"


class Graph(str, Enum):
    """The forms in which each pass is stored."""

    FP32 = "fp32"
    FP16 = "fp16"
    INT8 = "int8"
    """Q/DQ, with the rest in FP32: for TensorRT 10's weakly typed builder, and for onnxruntime."""
    INT8_FP16 = "int8-fp16"
    """Q/DQ, with the rest in FP16: for a strongly typed builder."""
    CPU = "cpu"
    """A transformer has this, with 8-bit matrix products, in place of the two INT8 graphs."""


class Pass(msgspec.Struct, frozen=True):
    """A network at one input size."""

    picture_shape: tuple[int, int, int]
    """Height, width, 3: uint8 BGR. The pass `track` has the last mask as a fourth channel."""
    logits_shape: tuple[int, int, int]
    """Classes and any extras, height, width: float32."""


class Network(msgspec.Struct, frozen=True):
    """One set of weights."""

    classes: tuple[str, ...]
    passes: dict[str, Pass]
    checksums: dict[str, str]
    """The SHA-256 of each of the network's files, by name."""
    hub_class: int = 1
    figures: dict[str, float] = {}
    """What export measured."""
    notes: tuple[str, ...] = ()
    """What export tried, in order."""
    settings: dict[str, float] = {}
    """Numbers that belong with these weights, such as thresholds."""

    def __post_init__(self) -> None:
        if not self.passes:
            raise ValueError("a network has no passes")
        if not 0 <= self.hub_class < len(self.classes):
            raise ValueError("hub_class is not one of the classes")


class Manifest(msgspec.Struct, frozen=True):
    format_version: int
    name: str
    networks: dict[str, Network]


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def graph_file(pass_name: str, graph: Graph) -> str:
    return f"{pass_name}.{graph.value}.onnx"


def batched_pass(pass_name: str) -> str:
    """The same pass for several pictures, one above the other."""
    return f"{pass_name}-batch"


def reference_file(pass_name: str) -> str:
    return f"{pass_name}.reference.npz"


def weights_file(network_name: str) -> str:
    return f"{network_name}.weights"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @property
    def passes(self) -> dict[str, Pass]:
        networks = self.manifest.networks.values()
        return {name: entry for network in networks for name, entry in network.passes.items()}

    def passes_on(self, *, gpu: bool) -> list[str]:
        """A GPU gains from a pass's batched twin. A CPU would only spend time on the empty places."""
        twins = {name: batched_pass(name) for name in self.passes if batched_pass(name) in self.passes}
        return [name for name in self.passes if name not in (twins.keys() if gpu else twins.values())]

    @property
    def checksums(self) -> dict[str, str]:
        networks = self.manifest.networks.values()
        return {name: digest for network in networks for name, digest in network.checksums.items()}

    @property
    def digest(self) -> str:
        """Changes whenever one of the files or settings does."""
        return hashlib.sha256(msgspec.json.encode(self.manifest)).hexdigest()[:12]

    @property
    def name(self) -> str:
        return f"{self.manifest.name}-{self.digest[:8]}"

    def graphs_of(self, pass_name: str) -> tuple[Graph, ...]:
        if graph_file(pass_name, Graph.CPU) in self.checksums:
            return Graph.FP32, Graph.FP16, Graph.CPU
        return Graph.FP32, Graph.FP16, Graph.INT8, Graph.INT8_FP16

    def graph_path(self, pass_name: str, graph: Graph) -> Path:
        return self.folder / graph_file(pass_name, graph)


def read_bundle(folder: Path | None = None) -> Bundle:
    """Open a bundle, the shipped one by default, and check every file against its checksum."""
    folder = (folder or SHIPPED_BUNDLE).resolve()
    if not (folder / MANIFEST).is_file():
        raise HubwatchError(f"{folder} is not a bundle. Name a folder with a {MANIFEST}, from edge-export.")
    bundle = Bundle(folder, read_versioned(folder / MANIFEST, Manifest, FORMAT_VERSION, _REMEDY))
    if HUB_NETWORK not in bundle.manifest.networks:
        raise HubwatchError(f"The bundle {folder} has no {HUB_NETWORK} network. {_REMEDY}")
    for name, network in bundle.manifest.networks.items():
        needed = {
            graph_file(pass_name, graph)
            for pass_name in network.passes
            for graph in bundle.graphs_of(pass_name)
        }
        needed |= {weights_file(name), *map(reference_file, network.passes)}
        for file in sorted(needed | set(network.checksums)):
            path = folder / file
            if path.name != file or not path.is_file():
                raise HubwatchError(f"The bundle {folder} lacks {' '.join(file.split())}. {_REMEDY}")
            if sha256(path) != network.checksums.get(file):
                raise HubwatchError(f"{path} is damaged: its checksum is not the manifest's. {_REMEDY}")
    return bundle


def read_versioned(path: Path, layout: type[Stored], newest_version: int, remedy: str) -> Stored:
    try:
        text = path.read_text(encoding="utf-8-sig")
        check_json_format(path, text, newest_version)
        return msgspec.json.decode(text, type=layout)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HubwatchError(f"{path} is damaged: {error}. {remedy}") from error
