import subprocess
import sys

import pytest

from edge.errors import HubwatchError
from edge.runtime import checks
from edge.runtime.bundle import Precision
from edge.runtime.model import open_model
from tests.runtime.fake_gpu import TINY_BUNDLE


def test_the_jetpack_check_reads_the_release(monkeypatch, tmp_path):
    monkeypatch.setattr(checks.gpu, "L4T_RELEASE", release := tmp_path / "nv_tegra_release")
    with pytest.raises(HubwatchError, match="names no Jetson Linux release"):
        checks.check_jetpack()
    release.write_text("# R36 (release), REVISION: 4.3, GCID: 38968081, BOARD: generic, EABI: aarch64\n")
    assert checks.check_jetpack() == "Jetson Linux 36.4.3"
    release.write_text("# R39 (release), REVISION: 2.1, GCID: 1\n")
    assert checks.check_jetpack() == "Jetson Linux 39.2.1"
    release.write_text("# R36 (release), REVISION: 3.0, GCID: 1\n")
    with pytest.raises(HubwatchError, match="too old"):
        checks.check_jetpack()


def test_the_tensorrt_and_cuda_checks_name_versions_or_fixes(gpu, monkeypatch):
    assert checks.check_tensorrt() == "TensorRT 10.3.0"
    assert checks.check_cuda() == "CUDA 12.6 on Orin, compute capability 8.7"
    gpu.plant("version=8.6.2 cudaGetDeviceCount=cudaErrorNoDevice")
    with pytest.raises(HubwatchError, match="too old"):
        checks.check_tensorrt()
    with pytest.raises(HubwatchError, match="video and render groups"):
        checks.check_cuda()
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    with pytest.raises(HubwatchError, match=r"Cannot import TensorRT.*install\.sh"):
        checks.check_tensorrt()


def test_the_engine_check_runs_the_engine_and_builds_none(gpu):
    assert "checksums match" in checks.check_bundle(TINY_BUNDLE)
    with pytest.raises(HubwatchError, match=r"no engine.*edge-export engine"):
        checks.check_engine(TINY_BUNDLE)
    assert gpu.builds() == []

    open_model(TINY_BUNDLE, precision=Precision.FP16).close()
    assert "FP16 engines" in checks.check_engine(TINY_BUNDLE, Precision.FP16)
    with pytest.raises(HubwatchError, match="no INT8 one"):
        checks.check_engine(TINY_BUNDLE)
    gpu.plant("wrong=onnx")
    with pytest.raises(HubwatchError, match="off the reference"):
        checks.check_engine(TINY_BUNDLE, Precision.FP16)


def test_nothing_that_a_jetson_runs_imports_onnxruntime_before_it_is_asked_for():
    modules = "edge.flight.daemon, edge.doctor.checklist, edge.runtime.build_job, edge.bench.cli, export.cli"
    script = f"import sys, {modules}; sys.exit('onnxruntime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
