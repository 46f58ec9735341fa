import itertools
import os
import re
import subprocess
import sys

import pytest
import torch
from msgspec.structs import replace

from edge.errors import HubwatchError
from edge.scoring.labels import read_split
from tests.train.photos import write_data
from train import plan
from train.ablation import ablation_table
from train.checkpoint import load_network, write_checkpoint
from train.design import Design
from train.fit import Recipe, Run
from train.network.hubnet import HubNet
from train.processes import Processes
from train.sampling.batches import Batches
from train.sampling.training_set import TrainingSet

SMALL = Design(find_size=(96, 64), follow_size=(64, 64))
RECIPE = Recipe(steps=8, batch=2, learning_rate=2e-3, rendered_share=0, leave_out=(), seed=0, muon=True)


@pytest.fixture
def data(tmp_path):
    return write_data(tmp_path / "data")


@pytest.fixture
def start(tmp_path):
    torch.manual_seed(0)
    write_checkpoint(tmp_path / "start.safetensors", {"network": HubNet(SMALL).state_dict()}, design=SMALL)
    return tmp_path / "start.safetensors"


def new_run(start, recipe=RECIPE):
    return Run(load_network(start)[0], SMALL, recipe, Processes())


def batches(data, batch=2):
    return Batches(TrainingSet(read_split(data / "train"), None, 0), SMALL, batch, "0")


@pytest.mark.parametrize("began_with_muon", [True, False])
def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(data, start, tmp_path, began_with_muon):
    path, recipe = tmp_path / "run.safetensors", replace(RECIPE, muon=began_with_muon)
    unbroken, broken, resumed = new_run(start, recipe), new_run(start, recipe), new_run(start, recipe)
    list(unbroken.fit(batches(data), path))
    list(itertools.islice(broken.fit(batches(data), path), 3))
    broken.save(path)
    resumed.resume(path)
    assert len(list(resumed.fit(batches(data), path))) == 5
    torch.testing.assert_close(resumed.network.state_dict(), unbroken.network.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("other", [{"steps": 9}, {"muon": False}])
def test_a_run_with_other_settings_is_not_overwritten(data, start, tmp_path, other):
    list(new_run(start).fit(batches(data), tmp_path / "run.safetensors"))
    with pytest.raises(HubwatchError, match="other settings"):
        new_run(start, replace(RECIPE, **other)).resume(tmp_path / "run.safetensors")


def test_fine_tuning_the_shipped_network_learns_a_new_kind_of_hub(data, tmp_path, start):
    from edge.runtime.bundle import SHIPPED_BUNDLE

    shipped, design = load_network(SHIPPED_BUNDLE / "hub.safetensors")
    design = replace(design, find_size=SMALL.find_size, follow_size=SMALL.follow_size, track_size=(64, 64))
    write_checkpoint(start, {"network": shipped.state_dict()}, design=design)
    recipe = replace(RECIPE, steps=80, batch=6, muon=False, threshold_loss=False)
    scores = plan.train_and_score(plan.Plan(data, tmp_path / "run", design, recipe, start))
    assert scores["val"].hub_iou > 0.7
    assert load_network(tmp_path / "run" / "checkpoint.safetensors")[1].geometry


def test_a_third_class_widens_the_heads(start, tmp_path):
    data = write_data(tmp_path / "three", classes=("background", "hub", "bar"))
    plan.train_and_score(plan.Plan(data, tmp_path / "run", SMALL, RECIPE, start))
    network, design = load_network(tmp_path / "run" / "checkpoint.safetensors")
    assert design.classes == ("background", "hub", "bar")
    assert network(torch.zeros(1, 3, 64, 64)).shape[1] == 3


def test_two_processes_train_together_under_torchrun(data, start, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    loopback = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    fit = ["-m", "train", "fit", data, "--start-from", start, "--steps", "8", "--batch", "2", "--muon"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [*torchrun, *loopback, *fit, "--out", tmp_path / "two"],
        capture_output=True,
        text=True,
        env=environment,
    )
    assert done.returncode == 0, done.stderr
    assert len(re.findall(r"^val: hub IoU .* mIoU .* F1 ", done.stdout, re.MULTILINE)) == 1
    alone = plan.Plan(data, tmp_path / "one", SMALL, replace(RECIPE, learning_rate=5e-4), start)
    plan.train_and_score(alone)
    one, two = (load_network(tmp_path / run / "checkpoint.safetensors")[0] for run in ("one", "two"))
    assert not torch.allclose(one.head[1].weight, two.head[1].weight, atol=1e-5)


def test_the_ablation_trains_each_variant(data, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "load_pretrained", lambda trunk: None)
    rows = list(ablation_table(plan.Plan(data, tmp_path, SMALL, replace(RECIPE, steps=2)), seeds=1))
    assert [row.split()[1] for row in rows[1:]] == ["baseline", "attention", "aggregation", "loss", "all"]
    designs = [
        load_network(tmp_path / f"{run}-0/checkpoint.safetensors")[1] for run in ("baseline", "attention")
    ]
    assert [(design.attention, design.guided) for design in designs] == [(False, False), (True, False)]


def test_an_unknown_site_is_refused(data, start, tmp_path):
    with pytest.raises(HubwatchError, match="no site is named 'mars'"):
        plan.train_and_score(plan.Plan(data, tmp_path, SMALL, replace(RECIPE, leave_out=("mars",)), start))


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 a pickle from torch.save"])
def test_a_file_that_is_no_checkpoint_is_refused(content, tmp_path):
    (tmp_path / "model.pt").write_bytes(content)
    with pytest.raises(HubwatchError, match="cannot read the checkpoint"):
        load_network(tmp_path / "model.pt")


def test_a_newer_checkpoint_asks_for_an_upgrade(tmp_path):
    write_checkpoint(tmp_path / "new.safetensors", {}, format_version=4)
    with pytest.raises(HubwatchError, match="upgrade"):
        load_network(tmp_path / "new.safetensors")
