"""A pass on the CPU, through onnxruntime."""

from pathlib import Path

import numpy as np
import onnxruntime

from edge.heap import trim_heap
from edge.runtime.runner import LOGITS, PICTURE, Logits


def open_session(graph: Path | bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # A spinning pool takes the cores that the decoder needs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Compute Q/DQ as written, as TensorRT does. The fused kernels round, and on AVX2 saturate, differently.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    trim_heap()  # Folding the judge's constants frees 150 MB between blocks that stay.
    return session


class OnnxRunner:
    def __init__(self, graph: Path | bytes, threads: int = 1) -> None:
        self._session = open_session(graph, threads)
        pictures = np.zeros(self._session.get_inputs()[0].shape, np.uint8)
        logits = np.zeros(self._session.get_outputs()[0].shape, np.float32)
        self.picture, self._logits = pictures[0], logits[0]
        self._binding = self._session.io_binding()
        self._binding.bind_input(PICTURE, "cpu", 0, np.uint8, pictures.shape, pictures.ctypes.data)
        self._binding.bind_output(LOGITS, "cpu", 0, np.float32, logits.shape, logits.ctypes.data)

    def infer(self) -> Logits:
        self._session.run_with_iobinding(self._binding)
        return self._logits
