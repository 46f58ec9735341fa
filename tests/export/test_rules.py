import onnx.parser
import pytest

from export.rules import RULES, violations

SOUND = """
<ir_version: 9, opset_import: ["" : 19, "other" : 1]>
sound (uint8[1, 2, 512, 512] picture) => (float[1, 2, ?, ?] logits)
<float s = {0.5}, int8 z = {0}, float t = {0.25}, float[2] each = {0.5, 0.25}, int8[2] zeros = {0, 0},
 float[2, 2, 1, 1] w = {1, 2, 3, 4}, float[2] b = {1, 2}, int32[2] whole_b = {1, 2},
 float[4] twice = {1, 1, 2, 2}>
{
    x = Cast <to = 1> (picture)
    xq = QuantizeLinear(x, s, z)
    xr = DequantizeLinear(xq, s, z)
    wq = QuantizeLinear <axis = 0> (w, each, zeros)
    wr = DequantizeLinear <axis = 0> (wq, each, zeros)
    c = Conv(xr, wr, b)
    r = Relu(c)
    rq = QuantizeLinear(r, s, z)
    rr = DequantizeLinear(rq, s, z)
    j = Concat <axis = 2> (xr, rr)
    jq = QuantizeLinear(j, s, z)
    jr = DequantizeLinear(jq, s, z)
    p = MaxPool <kernel_shape = [2, 2]> (jr)
    logits = Resize <mode = "linear"> (p, "", twice)
}
"""
PLANTED = [
    ("a scale must be a constant", "jq = QuantizeLinear(j, s, z)", "u = Abs(s) jq = QuantizeLinear(j, u, z)"),
    ("a scale must be positive", "s = {0.5}", "s = {0.0}"),
    ("a scale must be positive", "each = {0.5,", "each = {nan,"),
    ("a zero point must be zero", "z = {0}", "z = {3}"),
    ("Q/DQ must be int8", "c = Conv(xr, wr, b)", "br = DequantizeLinear(whole_b, s) c = Conv(xr, wr, br)"),
    ("Q/DQ must be int8", "int8 z", "uint8 z"),
    ("an activation has one scale", "QuantizeLinear(x, s, z)", "QuantizeLinear(x, each, zeros)"),
    ("weight scales run along axis 0", "<axis = 0>", "<axis = 1>"),
    (
        "no Q/DQ may come",
        "r = Relu(c)",
        "q = QuantizeLinear(c, s, z) d = DequantizeLinear(q, s, z) r = Relu(d)",
    ),
    ("a quantized depthwise", "p = MaxPool", "d = Conv <group = 2> (jr, wr) e = Relu(d) p = MaxPool"),
    ("a quantized depthwise", "Conv(xr, wr, b)", "Conv <group = 2> (xr, wr, b) tap = Abs(c)"),
    ("the quantized inputs of", "DequantizeLinear(rq, s, z)", "DequantizeLinear(rq, t, z)"),
    ("uint8 is only", "x = Cast <to = 1> (picture)", "y = Identity(picture) x = Cast <to = 1> (y)"),
    ("uint8 is only", "r = Relu(c)", "r = Relu(c) best = ArgMax(r) mask = Cast <to = 2> (best)"),
    ("Resize cannot antialias", '"linear"', '"linear", antialias = 1'),
    ("a pooling window", "[2, 2]>", "[512, 512]>"),
    ("only standard ONNX", "Resize <", "other.Resize <"),
]


def test_a_sound_graph_passes():
    assert violations(onnx.parser.parse_model(SOUND)) == []


@pytest.mark.parametrize(("rule", "old", "new"), PLANTED)
def test_a_planted_violation_is_found(rule, old, new):
    assert any(rule in line for line in violations(onnx.parser.parse_model(SOUND.replace(old, new))))


def test_every_rule_has_a_planted_violation():
    assert all(any(rule.startswith(start) for start, _, _ in PLANTED) for rule in RULES)
