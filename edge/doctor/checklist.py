"""Everything that a flight needs, checked in turn."""

from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

from edge.doctor.decoder import check_decoder
from edge.doctor.machine import check_disk, check_power_mode
from edge.doctor.source import check_source
from edge.doctor.telemetry import PartialTelemetry, check_telemetry
from edge.errors import HubwatchError
from edge.flight.config import Config
from edge.flight.controller import check_controller
from edge.link.security import check_link
from edge.options import Backend
from edge.runtime import checks as runtime
from edge.runtime.model import choose_backend
from edge.video.passwords import redact


class CheckState(str, Enum):
    OK = "ok"
    SKIPPED = "skip"
    WARNING = "warn"
    FAILED = "FAIL"


class CheckResult(NamedTuple):
    name: str
    state: CheckState
    text: str


def run_checks(config: Config, watch_s: float) -> Iterator[CheckResult]:
    model, source, on_jetson = config.model, config.source, runtime.on_jetson()
    not_jetson = "" if on_jetson else "this is not a Jetson"
    backend, notice = (model.backend, None) if model.backend else choose_backend()
    no_gpu = "" if backend is Backend.TENSORRT else notice or "the backend is onnxruntime, on the CPU"

    yield _check("JetPack", runtime.check_jetpack, not_jetson)
    yield _check("Power mode", check_power_mode, not_jetson, CheckState.WARNING)
    yield (tensorrt := _check("TensorRT", runtime.check_tensorrt, no_gpu))
    yield (cuda := _check("CUDA", runtime.check_cuda, no_gpu))
    yield (bundle := _check("Bundle", lambda: runtime.check_bundle(model.bundle)))
    first = [f"mend {one.name} first" for one in (tensorrt, cuda, bundle) if one.state is CheckState.FAILED]
    yield _check(
        "Engine", lambda: runtime.check_engine(model.bundle, model.precision), no_gpu or ", ".join(first)
    )
    # Elsewhere, files and cameras work without it.
    fault = CheckState.FAILED if on_jetson else CheckState.WARNING
    yield _check("Decoder", lambda: check_decoder(on_jetson), "", fault)
    yield _check("Disk", lambda: check_disk(config))
    yield _check("Link and keys", lambda: check_link(config.link))
    no_source = "" if source else "none is given: pass --source or --config"
    yield _check("Source", lambda: check_source(source or "", watch_s), no_source)
    no_telemetry = "" if config.telemetry else "none is given, so live findings will have no position"
    yield _check("Telemetry", lambda: check_telemetry(config.telemetry or "", watch_s), no_telemetry)
    no_controller = "" if config.controller else "`controller` is not set, so the pilot gets no status line"
    yield _check("Controller", lambda: check_controller(config.controller or ""), no_controller)


def _check(
    name: str, check: Callable[[], str], skip_reason: str = "", fault: CheckState = CheckState.FAILED
) -> CheckResult:
    if skip_reason:
        return CheckResult(name, CheckState.SKIPPED, skip_reason)
    try:
        return CheckResult(name, CheckState.OK, redact(check()))
    except PartialTelemetry as error:
        return CheckResult(name, CheckState.WARNING, str(error))
    except (HubwatchError, OSError) as error:
        return CheckResult(name, fault, redact(str(error)))
