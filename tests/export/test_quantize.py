import numpy as np
import onnx.parser
import pytest
from onnx import TensorProto, numpy_helper

from export.graphs import GraphIndex
from export.half import to_half
from export.quantize import Quantizer
from export.rules import violations
from tests.export.blobs import blob_source


@pytest.fixture
def quantizer(tmp_path):
    return Quantizer(blob_source(tmp_path).graphs["whole"])


def quantized(quantizer, layers):
    return quantizer.quantize({name: 1.0 + n for n, name in enumerate(quantizer.tensors)}, layers)


def makers(index, node):
    return [index.made_by(name) for name in node.input]


def test_pairs_sit_where_tensorrt_fuses_them(quantizer):
    index = GraphIndex(model := quantized(quantizer, quantizer.layers))
    *body, classifier = index.of_type("Conv")
    assert all(makers(index, conv) == ["DequantizeLinear", "DequantizeLinear", None] for conv in body)
    assert makers(index, classifier) == ["Relu", None, None]
    assert makers(index, *index.of_type("Add")) == ["Conv", "DequantizeLinear"]
    assert not [node for node in index.of_type("QuantizeLinear") if index.made_by(node.input[0]) == "Conv"]

    concat = index.of_type("Concat")[0]
    pairs = [*(index.producers[name] for name in concat.input), *index.consumers[concat.output[0]]]
    assert len(pairs) == 3
    assert len({float(index.constants[node.input[1]]) for node in pairs}) == 1
    assert violations(model) == []


def test_a_layer_left_out_sees_unrounded_values(quantizer):
    index = GraphIndex(quantized(quantizer, quantizer.layers[:1] + quantizer.layers[2:]))
    assert makers(index, index.of_type("Conv")[1]) == ["Relu", None, None]


def test_a_dead_tensor_still_gets_a_scale_that_fp16_holds(quantizer):
    assert (
        violations(to_half(quantizer.quantize(dict.fromkeys(quantizer.tensors, 0.0), quantizer.layers))) == []
    )


def test_multiply_adds_are_counted(quantizer):
    per_cell = [3 * 8 * 9, 8 * 8, 8 * 8 * 9, 16 * 32, 32 * 16 * 9, 16 * 3]
    assert list(quantizer.multiply_adds.values()) == list(np.multiply(per_cell, 48 * 32))


def test_an_fp16_graph_computes_only_its_output_in_fp32(quantizer):
    index = GraphIndex(to_half(quantized(quantizer, quantizer.layers)))
    floats = {name for name, kind in index.types.items() if kind == TensorProto.FLOAT}
    assert floats - index.constants.keys() == {"logits"}
    assert {reader.op_type for name in floats for reader in index.consumers[name]} == {"Cast"}


@pytest.mark.parametrize(
    "after",
    [
        "r = Relu(d) logits = GlobalAveragePool(r)",
        "s = Sigmoid(d) logits = Mul(d, s)",
        "r = Relu(d) logits = Conv(r, dense)",
        "logits = Add(d, picture)",
        "logits = Relu(d)",
    ],
)
def test_a_depthwise_layer_in_int8_never_has_to_give_floats(after):
    model = onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["" : 19]>
        g (float[1, 8, 4, 4] picture) => (float[1, 8, ?, ?] logits)
        {{ c = Conv(picture, dense) d = Conv <group = 8> (c, each) {after} }}""")
    for name, inputs in ("dense", 8), ("each", 1):
        model.graph.initializer.append(numpy_helper.from_array(np.ones((8, inputs, 1, 1), np.float32), name))
    for node in model.graph.node:
        node.name = node.output[0]
    quantizer = Quantizer(model)
    assert ("d" in quantizer.layers) == (after != "logits = Relu(d)")
    for layers in quantizer.layers, quantizer.layers[:2]:
        assert violations(quantized(quantizer, layers)) == []
