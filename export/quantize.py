"""Q/DQ pairs, placed where TensorRT fuses them into INT8 convolutions.

They go on each convolution's input and weights, on the skip input of each residual add, and on a Concat's
inputs with one scale. None goes between a convolution and its add or activation, but a grouped convolution
always ends in one, since it has no kernel that takes INT8 and gives floats.
"""

from collections.abc import Collection, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, helper

from export.graphs import GraphIndex, add_constant, replace_nodes
from export.rules import is_grouped, result_of

SMALLEST_SCALE = float(np.finfo(np.float16).smallest_normal)


class Quantizer:
    def __init__(self, model: ModelProto) -> None:
        self.model, self._index = model, GraphIndex(model)
        self.multiply_adds = self._index.multiply_adds()
        self._convs = {node.name: node for node in self._index.of_type("Conv") if self._is_worthwhile(node)}
        self.layers = list(self._convs)
        """The convolutions that can run in INT8."""
        self.tensors = sorted({tensor for _, tensor in self._quantized_inputs(self.layers)})
        """The activations that need a range."""

    def quantize(self, ranges: Mapping[str, float], layers: Collection[str]) -> ModelProto:
        """The graph with `layers` in INT8. `ranges` gives the magnitude that becomes 127."""
        model = deepcopy(self.model)
        wanted = self._quantized_inputs(layers)
        shared = self._shared_ranges({tensor: ranges[tensor] for _, tensor in wanted})
        int8_only = self._grouped_results(layers)
        nodes: list[NodeProto] = []
        rounded: dict[str, str] = {}

        def through_pair(tensor: str, magnitude: NDArray[Any]) -> str:
            if tensor not in rounded:
                nodes.extend(_pair(model, tensor, magnitude))
                rounded[tensor] = nodes[-1].output[0]
            return rounded[tensor]

        for node in model.graph.node:
            stays_float = node.op_type == "Conv" and node.name not in layers
            for place, tensor in enumerate(node.input):
                # Other readers share the pair, so that the producer writes INT8 alone and can take in the Q.
                if tensor in int8_only or (tensor in shared and not stays_float):
                    node.input[place] = through_pair(tensor, np.array(shared[tensor]))
            if node.name in layers:
                weights = self._index.constants[node.input[1]]
                node.input[1] = through_pair(node.input[1], np.abs(weights).reshape(len(weights), -1).max(1))
            nodes.append(node)
        replace_nodes(model, nodes)
        return model

    def _is_worthwhile(self, conv: NodeProto) -> bool:
        """Attention's tiny convolutions and the classifier cost nothing, and are the most sensitive."""
        if conv.input[1] not in self._index.constants:
            return False
        if is_grouped(conv) and not self._index.consumers[result_of(self._index, conv)]:
            return False
        _, inputs, *extent = self._index.shapes[conv.input[0]]
        return inputs >= 3 and self._index.shapes[conv.output[0]][1] >= 8 and max(extent) > 1

    def _grouped_results(self, layers: Collection[str]) -> set[str]:
        return {result_of(self._index, self._convs[name]) for name in layers if is_grouped(self._convs[name])}

    def _quantized_inputs(self, layers: Collection[str]) -> set[tuple[str, str]]:
        """(node, tensor) for each input that must be INT8."""
        index = self._index
        convs = [self._convs[name] for name in layers]
        wanted = {(conv.name, conv.input[0]) for conv in convs}
        for tensor in self._grouped_results(layers):
            wanted |= {(reader.name, tensor) for reader in index.consumers[tensor]}
        outputs = {conv.output[0] for conv in convs if len(index.consumers[conv.output[0]]) == 1}
        for add in index.of_type("Add"):
            fused = next((tensor for tensor in add.input if tensor in outputs), None)
            skips = [tensor for tensor in add.input if tensor != fused and tensor not in index.constants]
            if fused and skips and index.shapes[skips[0]] == index.shapes[fused]:
                wanted.add((add.name, skips[0]))
        for concat in reversed(index.of_type("Concat")):
            if any(tensor == concat.output[0] for _, tensor in wanted):
                wanted |= {(concat.name, tensor) for tensor in concat.input if tensor not in index.constants}
        return wanted

    def _shared_ranges(self, ranges: dict[str, float]) -> dict[str, float]:
        concats = [node for node in self._index.of_type("Concat") if node.output[0] in ranges]
        groups = [[tensor for tensor in (*node.input, *node.output) if tensor in ranges] for node in concats]
        for group in groups * len(groups):  # Repeated, since one tensor may feed several Concats.
            ranges.update(dict.fromkeys(group, max(ranges[tensor] for tensor in group)))
        return ranges


def _pair(model: ModelProto, tensor: str, magnitude: NDArray[Any]) -> list[NodeProto]:
    # Scales that FP16 holds exactly, so that both INT8 graphs round alike.
    scale = np.asarray(np.maximum(magnitude / 127, SMALLEST_SCALE).astype(np.float16), np.float32)
    constants = [
        add_constant(model, f"{tensor}/scale", scale),
        add_constant(model, f"{tensor}/zero", np.zeros(scale.shape, np.int8)),
    ]
    quantized, restored = f"{tensor}/int8", f"{tensor}/rounded"
    return [
        helper.make_node("QuantizeLinear", [tensor, *constants], [quantized], f"{tensor}/Q", axis=0),
        helper.make_node("DequantizeLinear", [quantized, *constants], [restored], f"{tensor}/DQ", axis=0),
    ]
