import pytest
import torch

from edge.scoring.labels import read_split
from tests.train.photos import write_data
from train import cuda_graphs
from train.design import Design
from train.fit import Recipe, Run
from train.network.hubnet import HubNet
from train.processes import Processes
from train.sampling.batches import Batches
from train.sampling.training_set import TrainingSet

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")
SMALL = Design(find_size=(96, 64), follow_size=(64, 64), track_size=(32, 32), geometry=True)
RECIPE = Recipe(120, 16, 1e-3, rendered_share=0, leave_out=(), seed=0, muon=True, batch_uses=2)


def test_graphed_steps_learn_as_plain_ones_do(tmp_path, monkeypatch):
    stills = TrainingSet(read_split(write_data(tmp_path / "data") / "train"), None, 0)

    def losses():
        torch.manual_seed(0)
        run = Run(HubNet(SMALL), SMALL, RECIPE, Processes())
        return torch.stack(list(run.fit(Batches(stills, SMALL, RECIPE.batch, "0"), tmp_path / "run")))

    graphed = losses()
    monkeypatch.setattr(cuda_graphs, "PLAIN_STEPS", RECIPE.steps)
    plain = losses()
    assert graphed[-20:].mean() < 0.7 * graphed[:20].mean()
    # A GPU adds in no fixed order, so the two drift a little apart.
    assert ((graphed - plain).abs() / plain).mean() < 0.1
