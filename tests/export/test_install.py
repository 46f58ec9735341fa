import os
import shutil
import subprocess
import sys

import pytest

from edge.errors import HubwatchError
from edge.options import Backend
from edge.runtime.bundle import SHIPPED_BUNDLE, read_bundle
from edge.runtime.bundle_writer import write_bundle
from edge.runtime.installed import default_bundle, store_folder
from edge.runtime.model import open_model
from export.install import install_bundle, roll_back
from tests.runtime.fake_gpu import TINY_BUNDLE

CPU = Backend.ONNXRUNTIME
ON_THE_AIRCRAFT = "import sys; sys.modules.update(torch=None, onnx=None); from export.cli import main; main()"


def named(name, folder):
    return write_bundle(folder / name, name, {}, {}, read_bundle(TINY_BUNDLE)).folder


def in_use():
    return read_bundle(default_bundle()).manifest.name


def edge_export(*arguments):
    command = [sys.executable, "-c", ON_THE_AIRCRAFT, *map(os.fspath, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_install_builds_the_engine_and_switches_without_torch_or_onnx(gpu, tmp_path):
    assert "tensorrt in INT8" in edge_export("install", named("stick", tmp_path)).stdout
    shutil.rmtree(tmp_path / "stick")
    with open_model() as model:
        assert model.name.startswith("stick")
    assert gpu.builds() == ["whole.int8.onnx"]


def test_bundle_says_what_the_aircraft_lacks():
    result = edge_export("bundle", "net.safetensors", "--out", "o", "--calibration", "c")
    assert result.returncode == 1
    assert result.stderr.startswith("error: onnx is missing") and result.stderr.count("\n") == 1


def test_a_bundle_whose_engines_disagree_is_not_switched_to(gpu, tmp_path):
    install_bundle(named("good", tmp_path), CPU)
    before = set(store_folder().iterdir())
    gpu.plant("version=11.4.0 wrong=onnx")
    with pytest.raises(HubwatchError, match="off the reference"):
        install_bundle(named("bad", tmp_path), None)
    assert (in_use(), set(store_folder().iterdir())) == ("good", before)


def test_the_last_bundle_is_kept_to_roll_back_to(gpu, tmp_path):
    for name in ("first", "second", "third", "third"):
        install_bundle(named(name, tmp_path), CPU)
    assert len([path for path in store_folder().iterdir() if path.is_dir()]) == 2
    for expected in ("second", "third"):
        roll_back(CPU)
        assert in_use() == expected


def test_the_first_install_rolls_back_to_the_shipped_bundle(gpu):
    with pytest.raises(HubwatchError, match="No bundle has been installed"):
        roll_back(CPU)
    install_bundle(TINY_BUNDLE, CPU)
    roll_back(CPU)
    assert default_bundle() == SHIPPED_BUNDLE


def test_installing_again_mends_a_damaged_copy(gpu):
    install_bundle(TINY_BUNDLE, CPU)
    (default_bundle() / "hub.weights").write_bytes(b"")
    install_bundle(TINY_BUNDLE, CPU)
    assert read_bundle(default_bundle()).name == read_bundle(TINY_BUNDLE).name
