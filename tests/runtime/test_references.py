import numpy as np
import pytest

from edge.options import Backend
from edge.runtime.bundle import SHIPPED_BUNDLE, Precision
from edge.runtime.model import open_model
from edge.runtime.references import disagreement


class Faulty:
    def __init__(self, runner, fault):
        self.picture, self.infer = runner.picture, lambda: fault(runner)


def stale_input(runner):
    runner.picture[:] = vars(runner).setdefault("first", runner.picture.copy())
    return runner.infer()


FAULTS = {
    "stale input": stale_input,
    "flat": lambda runner: np.zeros_like(runner.infer()) + runner.infer().mean((1, 2), keepdims=True),
    "nan": lambda runner: np.where(runner.infer() == runner.infer().max(), np.nan, runner.infer()),
    "swapped classes": lambda runner: runner.infer()[::-1],
    "shifted": lambda runner: np.roll(runner.infer(), 4, axis=2),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_shipped_references_expose_a_faulty_int8_engine(fault):
    with open_model(SHIPPED_BUNDLE, Backend.ONNXRUNTIME, Precision.INT8) as model:
        for name, runner in model.runners.items():
            if fault in ("flat", "shifted") and runner.infer().shape[1:] == (1, 1):
                continue  # Neither changes a single cell.
            assert disagreement(Faulty(runner, FAULTS[fault]), model.bundle, name, Precision.INT8), name
