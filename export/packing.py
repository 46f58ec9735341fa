"""A network's files in a bundle."""

import hashlib
import io
from collections.abc import Mapping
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
    cpu_graph_file,
    graph_file,
    reference_file,
    weights_file,
)
from edge.runtime.onnx_runner import OnnxRunner
from export.batching import batched
from export.flight_graph import Source
from export.graphs import GraphIndex, copied
from export.rules import violations
from export.search import Outcome

SMALLEST_SHARED_BYTES = 1024
ALIGNMENT_BYTES = 64


class _Weights:
    """One file of external data for all of a network's graphs, with each distinct tensor once."""

    def __init__(self, file: str, attachments: Mapping[str, bytes]) -> None:
        """A matrix of bytes that one of the `attachments` holds is read from there."""
        self.file, self.content, self._attachments = file, bytearray(), attachments
        self._places: dict[bytes, tuple[str, int]] = {}

    def take_from(self, source: ModelProto) -> bytes:
        """The graph, pointing into this file."""
        model = copied(source)
        # Parsers need the values of other constants, such as scales and shapes, in the graph itself.
        index = GraphIndex(model)
        scales = {name for node in index.of_type("QuantizeLinear") for name in node.input[1:]}
        for tensor in model.graph.initializer:
            data = tensor.raw_data
            if len(data) < SMALLEST_SHARED_BYTES or tensor.name in scales:
                continue
            if data not in self._places:
                self._places[data] = self._place(data, tensor.data_type == TensorProto.UINT8)
            set_external_data(tensor, *self._places[data], len(data))
            tensor.data_location = TensorProto.EXTERNAL
            tensor.ClearField("raw_data")
        return model.SerializeToString()

    def _place(self, data: bytes, is_bytes: bool) -> tuple[str, int]:
        for name, content in self._attachments.items() if is_bytes else ():
            if (offset := content.find(data)) >= 0:
                return name, offset
        offset = len(self.content)
        self.content += data + bytes(-len(data) % ALIGNMENT_BYTES)
        return self.file, offset


def check_rules(graph: ModelProto) -> None:
    onnx.checker.check_model(graph, full_check=True)
    if broken := violations(graph):
        raise HubwatchError(f"TensorRT would refuse this network. Change {'; '.join(broken[:3])}.")


def _references(pictures: list[Pixels], exact: ModelProto, quantized: ModelProto) -> tuple[bytes, Pass]:
    outputs: dict[str, list] = {}
    for form, graph in (Graph.FP32, exact), (Graph.INT8, quantized):
        runner = OnnxRunner(graph.SerializeToString())
        for picture in pictures:
            runner.picture[:] = picture
            outputs.setdefault(form.value, []).append(runner.infer().astype(np.float16))
    stored = io.BytesIO()
    np.savez_compressed(stored, pictures=pictures, fp32=outputs["fp32"], int8=outputs["int8"])
    return stored.getvalue(), Pass(runner.picture.shape, outputs["fp32"][0].shape)


def pack(
    source: Source, outcome: Outcome, references: Mapping[str, list[Pixels]]
) -> tuple[Network, dict[str, bytes]]:
    """The manifest's entry, and the files by name."""
    weights = _Weights(weights_file(source.name), source.attachments)
    files, passes = dict(source.attachments), {}

    def add(name: str, forms: Mapping[Graph, ModelProto], pictures: list[Pixels]) -> None:
        for form, graph in forms.items():
            check_rules(graph)
            files[graph_file(name, form)] = weights.take_from(graph)
        if on_cpu := outcome.on_cpu.get(name):
            files[cpu_graph_file(name)] = weights.take_from(on_cpu)
        files[reference_file(name)], passes[name] = _references(
            pictures, forms[Graph.FP32], on_cpu or forms[Graph.INT8]
        )

    for name in source.graphs:
        forms = {form: graphs[name] for form, graphs in outcome.graphs.items()}
        add(name, forms, references[name])
        if count := source.batches.get(name):
            stack = np.concatenate(list(islice(cycle(references[name]), count)))
            add(batched_pass(name), {form: batched(graph, count) for form, graph in forms.items()}, [stack])
    files[weights.file] = bytes(weights.content)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in sorted(files.items())}
    entry = Network(
        source.classes, passes, checksums, source.hub_class, outcome.figures, outcome.notes, source.settings
    )
    return entry, files
