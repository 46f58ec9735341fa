"""Choosing each pass's engine: cached if it holds, built if need be, FP16 if its INT8 fails."""

from __future__ import annotations

import logging
from contextlib import ExitStack, closing
from threading import Event

from edge.errors import HubwatchError
from edge.runtime.build_job import Interrupted, build_apart, open_verified
from edge.runtime.builder import recipes_for
from edge.runtime.bundle import Bundle, Precision
from edge.runtime.engine_cache import EngineSlot, Record, cache_folder
from edge.runtime.gpu import find_gpu, import_tensorrt
from edge.runtime.runner import Runner
from edge.runtime.tensorrt_runner import BadEngine, TensorRTRunner

log = logging.getLogger(__name__)

MAX_FAILURES = 3
"""Starts at which one build is tried. More than one, since memory may have been short or the power cut."""


def slots_by_pass(bundle: Bundle, wanted: Precision) -> dict[str, list[EngineSlot]]:
    """Each pass's possible engines, best first. A pass that was exported without INT8 starts at FP16."""
    gpu, recipes = find_gpu(), recipes_for(import_tensorrt(), wanted)
    return {
        name: [
            EngineSlot(bundle, name, recipe, gpu)
            for recipe in recipes
            if recipe.graph in bundle.graphs_of(name)
        ]
        for name in bundle.passes_on(gpu=True)
    }


def forget_failures(bundle: Bundle, wanted: Precision) -> None:
    for slots in slots_by_pass(bundle, wanted).values():
        for slot in slots:
            if slot.record().failures and not slot.plan():
                slot.set_record(Record())


def open_engines(
    bundle: Bundle, wanted: Precision, stop: Event, owner: ExitStack
) -> tuple[dict[str, Runner], Precision, str | None]:
    """Verified runners, which `owner` will close; the best precision among them; and which fell back."""
    runners: dict[str, Runner] = {}
    precisions, fallbacks = set(), {}
    with ExitStack() as opened:
        for name, slots in slots_by_pass(bundle, wanted).items():
            runner, precision, reason = _open_best(slots, stop)
            runners[name] = opened.enter_context(closing(runner))
            precisions.add(precision)
            if precision is not slots[0].recipe.precision:
                fallbacks[name] = reason
        owner.enter_context(opened.pop_all())
    notice = None
    if fallbacks:
        notice = f"Running FP16 for {', '.join(fallbacks)}, because INT8 failed: {min(fallbacks.values())}."
    return runners, wanted if wanted in precisions else Precision.FP16, notice


def _open_best(slots: list[EngineSlot], stop: Event) -> tuple[TensorRTRunner, Precision, str]:
    """The first engine that holds, its precision, and why the best precision last failed."""
    reason = ""
    for index, slot in enumerate(slots):
        # A pilot should not wait for a build that has failed before, when another engine is ready.
        allowed_failures = 1 if any(later.plan() for later in slots[index + 1 :]) else MAX_FAILURES
        try:
            return _open(slot, allowed_failures, stop), slot.recipe.precision, reason
        except BadEngine as error:
            log.warning("No %s engine for %s: %s.", slot.recipe.name, slot.pass_name, error)
            if slot.recipe.precision is slots[0].recipe.precision:
                reason = str(error)
    raise HubwatchError(
        f"No TensorRT engine could be built: {reason}. "
        f"Read the logs in {cache_folder()}, then run edge-export engine to try again."
    )


def _open(slot: EngineSlot, allowed_failures: int, stop: Event) -> TensorRTRunner:
    if plan := slot.plan():
        try:
            return open_verified(slot, plan)
        except BadEngine as error:
            log.warning("Rebuilding the %s engine: %s.", slot.pass_name, error)
    before = slot.record()
    if before.failures >= allowed_failures:
        raise BadEngine(before.reason)

    log.info("Building the %s engine (%s). This takes minutes, once.", slot.pass_name, slot.recipe.name)
    slot.path.parent.mkdir(parents=True, exist_ok=True)
    # Counted first, so that a build which takes the whole board down is not tried for ever.
    slot.set_record(Record(before.failures + 1, "the build was cut short"))
    try:
        runner = open_verified(slot, build_apart(slot, stop))
    except (Interrupted, KeyboardInterrupt):
        slot.set_record(Record(before.failures, before.reason))
        raise
    except BadEngine as error:
        slot.set_record(Record(before.failures + 1, str(error)))
        slot.timing_cache.unlink(missing_ok=True)  # It may be damaged, or name the kernel that is at fault.
        raise
    slot.set_record(Record(sha256=slot.record().sha256))
    return runner
