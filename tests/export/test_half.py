import numpy as np
import onnx

from edge.runtime.bundle import Graph, Precision, read_bundle
from edge.runtime.references import disagreement
from export.half import to_half
from export.packing import check_rules
from export.search import runners_of


def test_the_shipped_references_allow_for_int8_that_rounds_differently():
    bundle = read_bundle()
    graphs = {
        name: onnx.load(bundle.graph_path(name, Graph.INT8_FP16)) for name in bundle.passes if name != "judge"
    }
    for name, runner in runners_of(graphs).items():
        assert disagreement(runner, bundle, name, Precision.INT8) is None


def test_kernels_that_are_cast_give_what_the_shipped_fp16_copies_do():
    bundle = read_bundle()
    cast = to_half(onnx.load(bundle.graph_path("track", Graph.INT8)))
    check_rules(cast)
    runners = runners_of({"cast": cast, "stored": onnx.load(bundle.graph_path("track", Graph.INT8_FP16))})
    for runner in runners.values():
        runner.picture[:] = np.load(bundle.folder / "track.reference.npz")["pictures"][0]
    np.testing.assert_allclose(runners["cast"].infer(), runners["stored"].infer(), atol=1e-3)
