"""Everything that a flight needs, checked in turn."""

from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

from edge.doctor.machine import check_disk, check_power_mode
from edge.errors import HubwatchError
from edge.flight.config import Config
from edge.link.security import check_link
from edge.options import Backend
from edge.runtime import checks as runtime
from edge.runtime.model import choose_backend
from edge.video.describe import check_decoder, describe
from edge.video.passwords import redact


class Outcome(str, Enum):
    OK = "ok"
    SKIPPED = "skip"
    WARNING = "warn"
    FAILED = "FAIL"


class CheckResult(NamedTuple):
    name: str
    outcome: Outcome
    text: str


def run_checks(config: Config, watch_s: float) -> Iterator[CheckResult]:
    model, source, on_jetson = config.model, config.source, runtime.on_jetson()
    not_jetson = "" if on_jetson else "this is not a Jetson"
    backend, notice = (model.backend, None) if model.backend else choose_backend()
    no_gpu = "" if backend is Backend.TENSORRT else notice or "the backend is onnxruntime, on the CPU"

    yield _check("JetPack", runtime.check_jetpack, not_jetson)
    yield _check("Power mode", check_power_mode, not_jetson, Outcome.WARNING)
    yield (tensorrt := _check("TensorRT", runtime.check_tensorrt, no_gpu))
    yield (cuda := _check("CUDA", runtime.check_cuda, no_gpu))
    yield (bundle := _check("Bundle", lambda: runtime.check_bundle(model.bundle)))
    first = [f"mend {one.name} first" for one in (tensorrt, cuda, bundle) if one.outcome is Outcome.FAILED]
    yield _check(
        "Engine", lambda: runtime.check_engine(model.bundle, model.precision), no_gpu or ", ".join(first)
    )
    # Elsewhere, files and cameras work without it.
    yield _check("Decoder", check_decoder, "", Outcome.FAILED if on_jetson else Outcome.WARNING)
    yield _check("Disk", lambda: check_disk(config))
    yield _check("Link and keys", lambda: check_link(config.link))
    no_source = "" if source else "none is given: pass --source or --config"
    yield _check("Source", lambda: describe(source or "", watch_s), no_source)


def _check(
    name: str, check: Callable[[], str], skip_reason: str = "", fault: Outcome = Outcome.FAILED
) -> CheckResult:
    if skip_reason:
        return CheckResult(name, Outcome.SKIPPED, skip_reason)
    try:
        return CheckResult(name, Outcome.OK, redact(check()))
    except (HubwatchError, OSError) as error:
        return CheckResult(name, fault, redact(str(error)))
