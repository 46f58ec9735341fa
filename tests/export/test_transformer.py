import numpy as np
import pytest
import torch

from edge.errors import HubwatchError
from edge.runtime.bundle import Graph, Precision, read_bundle
from edge.runtime.bundle_writer import write_bundle
from edge.runtime.model import open_model
from edge.runtime.references import disagreement
from export.flight_graph import Source
from export.from_torch import trace
from export.gate import Gate, mark_agreement_gate
from export.packing import pack
from export.search import runners_of, transformer_forms
from tests.runtime.fake_gpu import TINY_BUNDLE
from train.checkpoint import checkpoint_bytes
from train.defects.backbone import ByteLinear

PICTURES = list(np.random.default_rng(0).integers(0, 255, (2, 32, 256, 3), np.uint8))


@pytest.fixture
def source():
    """Patches, then one 8-bit matrix along each row."""
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 8, 8), ByteLinear(32, 64))
    network[1].fill(torch.randn(64, 32) / 3, torch.randn(64))
    attachments = {"backbone.safetensors": checkpoint_bytes({"network": network.state_dict()})}
    return Source("tiny", tuple("abcd"), {"tiny": trace(network, (256, 32))}, 0, attachments)


def test_every_form_reads_its_weights_from_the_backbone_s_file(source, tmp_path):
    gated = transformer_forms(source, mark_agreement_gate(runners_of(source.graphs), {"tiny": PICTURES}))
    entry, files = pack(source, gated, {"tiny": PICTURES})
    bundle = write_bundle(tmp_path / "bundle", "tiny", {"tiny": entry}, files, read_bundle(TINY_BUNDLE))
    assert bundle.graphs_of("tiny") == (Graph.FP32, Graph.FP16, Graph.CPU)
    assert files["tiny.weights"] == b""
    for precision in Precision:
        with open_model(bundle.folder, "onnxruntime", precision) as model:
            assert disagreement(model.runners["tiny"], bundle, "tiny", precision) is None


def test_a_form_that_fails_the_gate_stops_the_export(source):
    scores = iter([0.95, 0.8])
    with pytest.raises(HubwatchError, match=r"Nothing was written.*cpu: agreement 0\.8000 fails"):
        transformer_forms(source, Gate("agreement", lambda runners: next(scores), 1.0, 0.9))
