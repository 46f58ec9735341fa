import numpy as np
import pytest
import torch

from edge.runtime.onnx_runner import OnnxRunner
from export.from_torch import hub_source
from export.half import to_half
from export.packing import check_rules
from export.quantize import Quantizer
from train.checkpoint import load_network, write_checkpoint
from train.design import Design
from train.network.hubnet import HubNet, normalised


@pytest.mark.parametrize("size", ["edge", "paper"])
def test_each_pass_computes_what_torch_does_and_keeps_tensorrt_s_rules(tmp_path, size):
    torch.manual_seed(0)
    design = Design(
        size,
        ("background", "hub", "blade"),
        find_size=(96, 64),
        follow_size=(64, 64),
        geometry=size == "edge",
        track_size=(64, 64),
    )
    network = HubNet(design)
    pictures = torch.randint(0, 255, (2, 64, 96, 4), dtype=torch.uint8)
    with torch.no_grad():
        for layer in network.modules():
            layer.momentum = 1.0
        network(
            normalised(pictures[..., : 3 + design.geometry])
        )  # Real batch-norm statistics, so that the input matters.
    write_checkpoint(tmp_path / "in.safetensors", {"network": network.state_dict()}, design=design)

    source = hub_source(tmp_path / "in.safetensors")
    for name, (_, width, channels) in design.input_shapes.items():
        picture = pictures[:1, :, :width, :channels]
        runner = OnnxRunner(source.graphs[name].SerializeToString())
        runner.picture[:] = picture[0]
        np.testing.assert_allclose(runner.infer(), network.eval()(normalised(picture))[0].detach(), atol=2e-3)

    quantizer = Quantizer(source.graphs["follow"])
    check_rules(to_half(quantizer.quantize(dict.fromkeys(quantizer.tensors, 4.0), quantizer.layers)))
    (tmp_path / "out.safetensors").write_bytes(source.attachments["hub.safetensors"])
    assert load_network(tmp_path / "out.safetensors")[1] == design
