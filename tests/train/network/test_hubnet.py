import pytest
import torch
from torch.nn import functional

from train.design import Design
from train.network.depthwise import DepthwiseConv
from train.network.hubnet import HubNet, normalised

VARIANTS = [
    (Design("edge"), 4),
    (Design("paper"), 8),
    (Design("edge", geometry=True), 4),
    (Design("paper", geometry=True), 8),
    (Design("edge", ("background", "hub", "blade")), 4),
    (Design("edge", attention=False, guided=False), 4),
    (Design("paper", attention=False, guided=False), 8),
]


@pytest.mark.parametrize(("design", "stride"), VARIANTS)
def test_every_part_is_trained_and_the_auxiliary_head_does_not_fly(design, stride):
    network, pictures = HubNet(design), torch.randn(2, 3, 64, 96)
    logits, auxiliary = network(pictures)
    (logits.square().mean() + auxiliary.square().mean()).backward()
    assert [name for name, weight in network.named_parameters() if weight.grad is None] == []
    assert network.eval()(pictures).shape == (
        2,
        len(design.classes) + 9 * design.geometry,
        64 // stride,
        96 // stride,
    )


@pytest.mark.parametrize(("kernel", "stride", "height"), [(5, 1, 6), (5, 2, 12), (3, 2, 12), (3, 2, 9)])
def test_the_depthwise_gradients_are_torchs_own(kernel, stride, height):
    convolution = DepthwiseConv(8, 8, kernel, stride, kernel // 2, groups=8, bias=False).double()
    features = torch.randn(3, 8, height, 10, dtype=torch.double, requires_grad=True)
    plain = functional.conv2d(features, convolution.weight, None, stride, kernel // 2, groups=8)
    gradient, inputs = torch.randn_like(plain), (features, convolution.weight)
    torch.testing.assert_close(
        torch.autograd.grad(convolution(features), inputs, gradient),
        torch.autograd.grad(plain, inputs, gradient),
    )


def test_input_is_rgb_with_imagenet_statistics():
    red = torch.tensor([0, 0, 255], dtype=torch.uint8).view(1, 1, 1, 3)
    assert normalised(red).flatten().tolist() == pytest.approx([2.249, -2.036, -1.804], abs=1e-3)
