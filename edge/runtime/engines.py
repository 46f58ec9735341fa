"""Choosing a bundle's engines: cached if they hold, built if need be, FP16 if INT8 fails."""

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


def slots_by_recipe(bundle: Bundle, wanted: Precision) -> list[list[EngineSlot]]:
    gpu, recipes = find_gpu(), recipes_for(import_tensorrt(), wanted)
    return [
        [EngineSlot(bundle, name, recipe, gpu) for name in bundle.passes_on(gpu=True)] for recipe in recipes
    ]


def all_built(slots: list[EngineSlot]) -> bool:
    return all(slot.plan() for slot in slots)


def forget_failures(bundle: Bundle, wanted: Precision) -> None:
    for slots in slots_by_recipe(bundle, wanted):
        for slot in slots:
            if slot.record().failures and not slot.plan():
                slot.set_record(Record())


def open_engines(
    bundle: Bundle, wanted: Precision, stop: Event, owner: ExitStack
) -> tuple[dict[str, Runner], Precision, str | None]:
    """Verified runners, which `owner` will close; their precision; and why, if it is not the one wanted."""
    choices = slots_by_recipe(bundle, wanted)
    reason = ""
    for index, slots in enumerate(choices):
        precision = slots[0].recipe.precision
        # A pilot should not wait for a build that has failed before, when another engine is ready.
        allowed_failures = 1 if any(map(all_built, choices[index + 1 :])) else MAX_FAILURES
        try:
            with ExitStack() as opened:
                runners: dict[str, Runner] = {
                    slot.pass_name: opened.enter_context(closing(_open(slot, allowed_failures, stop)))
                    for slot in slots
                }
                owner.enter_context(opened.pop_all())
        except BadEngine as error:
            log.warning("No %s engine: %s.", slots[0].recipe.name, error)
            reason = str(error) if precision is wanted else reason
            continue
        notice = f"Running {precision.name}, because {wanted.name} failed: {reason}."
        return runners, precision, None if precision is wanted else notice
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
