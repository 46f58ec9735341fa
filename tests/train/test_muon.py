import pytest
import torch

from train.muon import Muon, orthogonal


@pytest.mark.parametrize("shape", [(16, 90), (90, 16)])
def test_every_direction_is_kept_at_about_one_strength(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    matrix = left @ torch.diag(torch.logspace(0, -2, 16)) @ right
    strengths = left.T @ orthogonal(matrix) @ right.T
    assert ((strengths.diag() - 1).abs() < 0.35).all()
    torch.testing.assert_close(strengths, torch.diag(strengths.diag()), atol=0.03, rtol=0)


def test_a_weight_with_no_gradient_stays_finite():
    assert not orthogonal(torch.zeros(8, 8)).any()


def test_it_fits_a_convolution():
    torch.manual_seed(0)
    wanted, fitted = (torch.nn.Conv2d(8, 12, 3, bias=False) for _ in range(2))
    fitted.to(memory_format=torch.channels_last)
    muon, pictures = Muon([{"params": [fitted.weight], "lr": 0.01}]), torch.randn(8, 8, 9, 9)
    for _ in range(150):
        fitted.zero_grad()
        (fitted(pictures) - wanted(pictures)).square().mean().backward()
        muon.step()
    assert (fitted.weight - wanted.weight).norm() < 0.1 * wanted.weight.norm()
