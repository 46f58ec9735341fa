import shutil

import cv2
import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from calib.histogram import Method
from edge.errors import HubwatchError
from edge.options import Backend
from edge.runtime.batching import infer_each
from edge.runtime.bundle import Graph, Precision, read_bundle
from edge.runtime.model import open_model
from edge.runtime.onnx_runner import OnnxRunner
from edge.runtime.references import disagreement
from edge.scoring.labels import read_split
from edge.scoring.metrics import evaluate
from edge.vision.inspection.scanner import CLASSES
from edge.vision.segmenter import Segmenter
from export.cli import app
from export.flight_graph import Source
from export.from_torch import trace
from export.pipeline import Options, export_bundle
from tests.export.blobs import MEAN, STD, blob_source, save_network, write_split
from tests.runtime.fake_gpu import TINY_BUNDLE


@pytest.fixture
def old(tmp_path):
    folder = shutil.copytree(TINY_BUNDLE, tmp_path / "bundles" / "old")
    (folder / "notes.txt").write_text("mine")
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run(*arguments):
    return CliRunner().invoke(app, ["bundle", *map(str, arguments)], catch_exceptions=False)


def test_one_command_takes_a_user_s_onnx_file_to_a_bundle_that_flies(tmp_path, split):
    out, facts = (
        tmp_path / "new" / "blobs",
        ["--colours", "RGB", "--mean", *MEAN, "--std", *STD, "--hub-class", 2],
    )
    run(save_network(tmp_path), "--out", out, "--calibration", split / "images", "--labelled", split, *facts)

    with open_model(out, Backend.ONNXRUNTIME, Precision.INT8) as model:
        flown = evaluate(Segmenter(model.runners, model.hub_class), read_split(split)).hub_iou
        assert disagreement(model.runners["whole"], model.bundle, "whole", Precision.INT8) is None
    figures = model.networks["hub"].figures
    assert figures["hub_iou_int8"] == round(flown, 4) > 0.9
    assert figures["hub_iou_fp32"] - flown <= 0.005
    assert figures["whole_int8_share"] > 0.99
    assert model.networks.keys() == read_bundle().manifest.networks.keys()
    assert (out / "hub.weights").stat().st_size < 1.05 * (tmp_path / "blobs.onnx").stat().st_size


def test_without_labels_the_gate_is_agreement_and_the_user_s_files_stay(tmp_path, split, old):
    options = Options([split / "images"], method=Method.PERCENTILE)
    hub = export_bundle(old, blob_source(tmp_path), None, options).manifest.networks["hub"]
    assert hub.figures["hub_agreement_int8"] > 0.98
    assert "percentile" in hub.notes[1]
    assert (old / "notes.txt").read_text() == "mine"
    assert list(old.parent.iterdir()) == [old]


def test_a_sensitive_layer_is_moved_to_fp16_after_every_method_has_failed(tmp_path, split, old):
    source = blob_source(tmp_path, outlier="small")
    hub = export_bundle(old, source, None, Options([split / "images"], split)).manifest.networks["hub"]
    assert all(any(method.value in note and "fails" in note for note in hub.notes) for method in Method)
    assert "1 layers moved to FP16" in hub.notes[-1] and "passes" in hub.notes[-1]
    assert 0.97 < hub.figures["whole_int8_share"] < 0.99


@pytest.mark.parametrize("labelled", [True, False])
def test_a_network_that_int8_ruins_leaves_the_old_bundle_alone(tmp_path, split, old, labelled):
    before, options = contents(old.parent), Options([split / "images"], split if labelled else None)
    with pytest.raises(HubwatchError, match="Nothing was written, because INT8 loses too much"):
        export_bundle(old, blob_source(tmp_path, outlier="large"), None, options)
    assert contents(old.parent) == before


def test_labels_that_the_float_network_misses_cannot_pass_the_gate(tmp_path, split, old):
    blank = write_split(tmp_path / "blank", [1])
    cv2.imwrite(str(blank / "masks" / "1.png"), np.zeros((128, 192), np.uint8))
    with pytest.raises(HubwatchError, match="nothing to gate on"):
        export_bundle(old, blob_source(tmp_path), None, Options([split / "images"], blank))


def test_each_network_can_be_exported_without_touching_the_other(tmp_path, old, monkeypatch):
    monkeypatch.setattr("edge.vision.inspection.view.is_thermal", lambda *_: False)  # Blobs look so.

    def checksums(name):
        return read_bundle(old).manifest.networks[name].checksums

    sharp = write_split(tmp_path / "sharp", range(4))
    for path in (sharp / "images").iterdir():
        picture = cv2.resize(cv2.imread(str(path)), None, fx=4, fy=4, interpolation=cv2.INTER_NEAREST)
        cv2.imwrite(str(path), picture + np.random.default_rng(0).integers(0, 24, picture.shape, np.uint8))
    options, hub_before = Options([sharp / "images"]), checksums("hub")

    export_bundle(old, None, defect_source(), options)
    assert checksums("hub") == hub_before
    inspect_before, entry = checksums("inspect"), read_bundle(old).manifest.networks["inspect"]
    assert entry.settings == {"crack_threshold": 0.8}
    assert entry.figures["mark_agreement_int8"] > 0.9
    assert {*read_bundle(old).passes_on(gpu=True)} ^ {*read_bundle(old).passes_on(gpu=False)} == {
        *entry.passes
    }
    tiles = list(enumerate(np.random.default_rng(0).integers(0, 255, (4, 256, 256, 3), np.uint8)))
    for form in Graph.FP32, Graph.INT8:
        runners = (
            OnnxRunner(read_bundle(old).graph_path(name, form)) for name in ("inspect", "inspect-batch")
        )
        alone, together = ([logits.copy() for _, logits in infer_each(runner, tiles)] for runner in runners)
        np.testing.assert_allclose(together, alone, atol=1e-4)

    export_bundle(old, blob_source(tmp_path), None, options)
    assert checksums("inspect") == inspect_before and checksums("hub") != hub_before


def defect_source():
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 8, 8), torch.nn.Conv2d(8, len(CLASSES), 1))
    graphs = {"inspect": trace(network, (256, 256))}
    return Source("inspect", CLASSES, graphs, 0, settings={"crack_threshold": 0.8}, batches={"inspect": 3})


def test_a_folder_of_other_things_is_never_replaced(tmp_path, split):
    with pytest.raises(HubwatchError, match="is not a bundle"):
        export_bundle(tmp_path, blob_source(tmp_path), None, Options([split / "images"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Nothing to export"),
        (["net.onnx"], "needs --colours, --mean and --std"),
        (["net.safetensors", "--hub-class", 0], "for an .onnx file only"),
        (["net.safetensors"], "cannot read the checkpoint"),
    ],
)
def test_a_command_that_is_unclear_gives_one_line(tmp_path, arguments, message):
    with pytest.raises(HubwatchError, match=message):
        run(*arguments, "--out", tmp_path, "--calibration", tmp_path)
