"""The runner's streams, pinned buffers and graph on real CUDA. Only TensorRT is stood in for."""

from types import SimpleNamespace

import numpy as np
import pytest

from edge.errors import HubwatchError
from edge.runtime import tensorrt_runner
from edge.runtime.bundle import Pass
from edge.runtime.gpu import Cuda, CudaError, describe_cuda
from edge.runtime.runner import LOGITS, PICTURE
from edge.runtime.tensorrt_runner import TensorRTRunner

SHAPES = Pass((128, 128, 4), (1, 128, 128))
BYTES = 128 * 128 * 4


@pytest.fixture
def cuda():
    try:
        describe_cuda()
    except HubwatchError:
        pytest.skip("needs an NVIDIA GPU")
    return Cuda()


class CopyingEngine:
    """Its logits are the picture's bytes, copied on the GPU."""

    def __init__(self, cuda):
        self.cuda, self.addresses, self.enqueued, self.waits = cuda, {}, 0, False

    def create_execution_context(self):
        return self

    def get_tensor_shape(self, name):
        return 1, *(SHAPES.picture_shape if name == PICTURE else SHAPES.logits_shape)

    def get_tensor_dtype(self, name):
        return name

    def set_tensor_address(self, name, address):
        self.addresses[name] = address
        return True

    def execute_async_v3(self, stream):
        self.enqueued += 1
        api = self.cuda.api
        ends = self.addresses[LOGITS], self.addresses[PICTURE]
        self.cuda("cudaMemcpyAsync", *ends, BYTES, api.cudaMemcpyKind.cudaMemcpyDeviceToDevice, stream)
        return not self.waits or api.cudaStreamSynchronize(stream)[0] == api.cudaError_t.cudaSuccess


@pytest.fixture
def engine(cuda, monkeypatch):
    engine = CopyingEngine(cuda)
    tensorrt = SimpleNamespace(
        Runtime=lambda logger: SimpleNamespace(deserialize_cuda_engine=lambda plan: engine),
        DataType=SimpleNamespace(UINT8=PICTURE, FLOAT=LOGITS),
    )
    monkeypatch.setattr(tensorrt_runner, "import_tensorrt", lambda: tensorrt)
    monkeypatch.setattr(tensorrt_runner, "shared_logger", lambda tensorrt: None)
    return engine


def assert_each_frame_gets_its_own_answer(runner):
    for seed in range(50):
        runner.picture[:] = np.random.default_rng(seed).integers(0, 256, SHAPES.picture_shape)
        assert runner.infer().tobytes() == runner.picture.tobytes()


def test_frames_go_through_one_captured_graph(engine):
    runner = TensorRTRunner(b"", SHAPES)
    assert_each_frame_gets_its_own_answer(runner)
    runner.close()
    assert engine.enqueued == 2


def test_an_engine_that_cannot_be_captured_is_launched_plainly(engine, caplog):
    engine.waits = True
    runner = TensorRTRunner(b"", SHAPES)
    assert_each_frame_gets_its_own_answer(runner)
    runner.close()
    assert engine.enqueued == 52
    assert [message[:13] for message in caplog.messages] == ["No CUDA graph"]


def test_running_out_of_memory_is_explained(cuda):
    with pytest.raises(CudaError, match="out of memory"):
        cuda("cudaMalloc", 1 << 50)
    cuda.api.cudaGetLastError()
