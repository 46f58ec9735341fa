"""A network's files in a bundle."""

import hashlib
import io
from collections.abc import Mapping
from copy import deepcopy
from itertools import cycle, islice

import numpy as np
import onnx
from onnx import ModelProto, TensorProto
from onnx.external_data_helper import set_external_data

from edge.errors import HubwatchError
from edge.imaging.picture import Pixels
from edge.runtime.bundle import (
    Graph,
    Network,
    Pass,
    batched_pass,
    graph_file,
    reference_file,
    weights_file,
)
from export.batching import batched
from export.flight_graph import Source
from export.graphs import GraphIndex
from export.rules import violations
from export.search import GatedGraphs, outputs_of

SMALLEST_SHARED_BYTES = 1024
ALIGNMENT_BYTES = 64
FLOAT_BYTES = 4


class _Weights:
    """One file of external data for all of a network's graphs, with each distinct tensor once."""

    def __init__(self, file: str, attachments: Mapping[str, bytes]) -> None:
        """A tensor that one of the `attachments` holds is read from there."""
        self.file, self.content, self._attachments = file, bytearray(), attachments
        self._places: dict[bytes, tuple[str, int]] = {}

    def take_from(self, source: ModelProto) -> bytes:
        """The graph, pointing into this file."""
        model = deepcopy(source)
        # Parsers need the values of other constants, such as scales and shapes, in the graph itself.
        index = GraphIndex(model)
        scales = {name for node in index.of_type("QuantizeLinear") for name in node.input[1:]}
        for tensor in model.graph.initializer:
            data = tensor.raw_data
            if len(data) < SMALLEST_SHARED_BYTES or tensor.name in scales:
                continue
            if data not in self._places:
                self._places[data] = self._place(data)
            set_external_data(tensor, *self._places[data], len(data))
            tensor.data_location = TensorProto.EXTERNAL
            tensor.ClearField("raw_data")
        return model.SerializeToString()

    def _place(self, data: bytes) -> tuple[str, int]:
        for name, content in self._attachments.items():
            if (offset := content.find(data)) >= 0 and offset % FLOAT_BYTES == 0:
                return name, offset
        offset = len(self.content)
        self.content += data + bytes(-len(data) % ALIGNMENT_BYTES)
        return self.file, offset


def check_rules(graph: ModelProto) -> None:
    onnx.checker.check_model(graph, full_check=True)
    if broken := violations(graph):
        raise HubwatchError(f"TensorRT would refuse this network. Change {'; '.join(broken[:3])}.")


def _references(pictures: list[Pixels], exact: ModelProto, quantized: ModelProto) -> tuple[bytes, Pass]:
    fp32, int8 = (outputs_of(graph, pictures).astype(np.float16) for graph in (exact, quantized))
    stored = io.BytesIO()
    np.savez_compressed(stored, pictures=pictures, fp32=fp32, int8=int8)
    return stored.getvalue(), Pass(pictures[0].shape, fp32[0].shape)


def pack(
    source: Source, gated: GatedGraphs, references: Mapping[str, list[Pixels]]
) -> tuple[Network, dict[str, bytes]]:
    """The manifest's entry, and the files by name."""
    weights = _Weights(weights_file(source.name), source.attachments)
    files, passes = dict(source.attachments), {}

    def add(name: str, forms: Mapping[Graph, ModelProto], pictures: list[Pixels]) -> None:
        for form, graph in forms.items():
            if form is not Graph.CPU:
                check_rules(graph)
            files[graph_file(name, form)] = weights.take_from(graph)
        quantized = forms.get(Graph.CPU) or forms[Graph.INT8]
        files[reference_file(name)], passes[name] = _references(pictures, forms[Graph.FP32], quantized)

    for name in source.graphs:
        forms = {form: graphs[name] for form, graphs in gated.graphs.items()}
        add(name, forms, references[name])
        if count := source.batches.get(name):
            stack = np.concatenate(list(islice(cycle(references[name]), count)))
            add(batched_pass(name), {form: batched(graph, count) for form, graph in forms.items()}, [stack])
    files[weights.file] = bytes(weights.content)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in sorted(files.items())}
    entry = Network(
        source.classes,
        passes,
        checksums,
        source.hub_class,
        gated.figures,
        tuple(gated.notes),
        source.settings,
    )
    return entry, files
