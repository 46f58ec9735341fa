import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

import pytest

from edge.errors import HubwatchError
from edge.options import Backend
from edge.runtime import build_job, engines
from edge.runtime import gpu as gpu_module
from edge.runtime import model as model_module
from edge.runtime.builder import build_plan
from edge.runtime.bundle import Graph, Precision, read_bundle
from edge.runtime.engines import forget_failures, slots_by_pass
from edge.runtime.model import Interrupted, open_model
from tests.runtime.fake_gpu import TINY_BUNDLE

BUNDLE = read_bundle(TINY_BUNDLE)
TENSORRT_11 = "version=11.4.0 "
NO_DRIVER = "cudaGetDeviceCount=cudaErrorInsufficientDriver"


def start(**options):
    with open_model(TINY_BUNDLE, **options) as model:
        model.runners["whole"].picture[:] = (40, 60, 220)
        assert model.runners["whole"].infer().argmax(0).all()
    return model


def int8_slot():
    return slots_by_pass(BUNDLE, Precision.INT8)["whole"][0]


def test_the_first_start_builds_int8_and_the_next_builds_nothing(gpu):
    for _ in range(2):
        model = start()
        assert (model.backend, model.precision, model.notice) == (Backend.TENSORRT, Precision.INT8, None)
        assert gpu.builds() == ["whole.int8.onnx"]
        assert gpu.state.held() == []
    assert sorted(path.suffix for path in gpu.engines.iterdir()) == [".engine", ".json", ".log", ".timings"]


def test_each_tensorrt_gpu_and_model_has_an_engine_of_its_own(gpu):
    paths = set()
    for faults in ("", "version=10.16.2", "cores=16"):
        gpu.plant(faults)
        paths.add(int8_slot().path)
    retrained = read_bundle(TINY_BUNDLE)
    retrained.manifest.networks["hub"].checksums["hub.weights"] = "other"
    paths.add(slots_by_pass(retrained, Precision.INT8)["whole"][0].path)
    assert len(paths) == 4


@pytest.mark.parametrize("fault", ["cut off", "stale", "garbled record"])
def test_an_unfit_engine_is_rebuilt_with_the_old_timings(gpu, fault):
    slot = int8_slot()
    gpu.engines.mkdir(parents=True)
    gpu.plant("version=10.4.0" if fault == "stale" else "")
    slot.store(build_plan(gpu.trt, BUNDLE.graph_path("whole", Graph.INT8), ("INT8",), slot.timing_cache))
    gpu.plant()
    if fault == "cut off":
        slot.path.write_bytes(slot.path.read_bytes()[:-9])
    if fault == "garbled record":
        slot.path.with_suffix(".json").write_bytes(b"\xff\0")
    assert start().precision is Precision.INT8
    assert slot.timing_cache.read_text() == "timed whole.int8.onnx\n" * 2


def test_a_damaged_timing_cache_is_started_afresh(gpu, tmp_path):
    (timings := tmp_path / "timings").write_text("rubbish")
    build_plan(gpu.trt, BUNDLE.graph_path("whole", Graph.FP16), (), timings)
    assert timings.read_text() == "timed whole.fp16.onnx\n"


def test_tensorrt_10_tries_strong_typing_before_it_gives_up_on_int8(gpu):
    gpu.plant("refuse=int8.onnx")
    model = start()
    assert (model.precision, model.notice) == (Precision.INT8, None)
    assert gpu.builds() == ["whole.int8.onnx", "whole.int8-fp16.onnx"]


@pytest.mark.parametrize(
    ("fault", "reason"), [("refuse", "could not build"), ("crash", "crashed"), ("wrong", "off the reference")]
)
def test_fp16_stands_in_for_int8_and_says_so_at_every_start(gpu, caplog, fault, reason):
    gpu.plant(f"{TENSORRT_11}{fault}=int8")
    for _ in range(2):
        caplog.clear()
        model = start()
        assert (model.backend, model.precision) == (Backend.TENSORRT, Precision.FP16)
        assert model.notice.startswith("Running FP16 for whole, because INT8 failed")
        assert reason in model.notice and model.notice in caplog.text
        assert gpu.builds() == ["whole.int8-fp16.onnx", "whole.fp16.onnx"]


@pytest.fixture
def two_passes(tmp_path):
    folder = shutil.copytree(TINY_BUNDLE, tmp_path / "bundle")
    manifest = json.loads((folder / "manifest.json").read_text())
    network = manifest["networks"]["hub"]
    network["passes"]["other"] = network["passes"]["whole"]
    for path in list(folder.glob("whole.*")):
        twin = shutil.copy(path, folder / path.name.replace("whole", "other"))
        network["checksums"][twin.name] = network["checksums"][path.name]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return read_bundle(folder)


def test_only_the_pass_that_fails_falls_back(gpu, two_passes):
    gpu.plant(f"{TENSORRT_11}wrong=other.int8")
    with open_model(two_passes.folder) as model:
        assert model.precision is Precision.INT8
        assert model.notice.startswith("Running FP16 for other, because INT8 failed")
    assert gpu.builds() == ["whole.int8-fp16.onnx", "other.int8-fp16.onnx", "other.fp16.onnx"]


def test_a_pass_exported_without_int8_runs_in_fp16_and_that_is_no_fault(gpu, two_passes):
    checksums = two_passes.manifest.networks["hub"].checksums
    checksums["other.cpu.onnx"] = checksums.pop("other.int8.onnx")
    with ExitStack() as owner:
        assert engines.open_engines(two_passes, Precision.INT8, Event(), owner)[1:] == (Precision.INT8, None)
    assert gpu.builds() == ["whole.int8.onnx", "other.fp32.onnx"]


def test_a_build_that_keeps_failing_is_given_up_until_someone_asks(gpu, monkeypatch):
    monkeypatch.setattr(engines, "MAX_FAILURES", 2)
    gpu.plant(f"{TENSORRT_11}refuse=onnx")
    for _ in range(3):
        with pytest.raises(HubwatchError, match=r"No TensorRT engine could be built.*edge-export engine"):
            start(precision=Precision.FP16)
    assert len(gpu.builds()) == 2
    gpu.plant(TENSORRT_11)
    forget_failures(BUNDLE, Precision.FP16)
    assert start(precision=Precision.FP16).notice is None


def test_a_hung_build_is_ended(gpu, monkeypatch):
    monkeypatch.setattr(build_job, "TIME_LIMIT_S", 0.1)
    gpu.plant("hang=onnx")
    with pytest.raises(HubwatchError, match="did not end in"):
        start(precision=Precision.FP32)


def test_stopping_ends_a_build_and_does_not_count_against_it(gpu):
    gpu.plant("hang=onnx")
    stop, deadline = Event(), time.monotonic() + 120
    with ThreadPoolExecutor() as pool:
        opening = pool.submit(start, stop=stop)
        while not gpu.builds() and time.monotonic() < deadline:
            time.sleep(0.05)
        counted_meanwhile = int8_slot().record().failures
        stop.set()
        with pytest.raises(Interrupted):
            opening.result(60)
    assert (counted_meanwhile, int8_slot().record().failures) == (1, 0)


def test_a_missing_gpu_is_an_error_when_tensorrt_is_named(gpu):
    gpu.plant(NO_DRIVER)
    with pytest.raises(HubwatchError, match=r"cudaErrorInsufficientDriver.*--runtime nvidia"):
        start(backend=Backend.TENSORRT)


def test_a_jetson_never_falls_back_to_its_cpu(gpu, monkeypatch):
    gpu.plant(NO_DRIVER)
    monkeypatch.setattr(gpu_module.platform, "release", lambda: "5.15.148-tegra")
    with pytest.raises(HubwatchError, match="cudaErrorInsufficientDriver"):
        start()


def test_a_workstation_says_when_its_gpu_goes_unused(gpu, monkeypatch, tmp_path):
    gpu.plant(NO_DRIVER)
    monkeypatch.setattr(model_module, "on_jetson", lambda: False)
    monkeypatch.setattr(model_module, "NVIDIA_DEVICE", tmp_path / "nvidiactl")
    assert (start().backend, start().notice) == (Backend.ONNXRUNTIME, None)
    (tmp_path / "nvidiactl").touch()
    assert start().notice.startswith("Running on the CPU")
