"""edge-calib learn: a logbook's verdicts become a new bundle."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from calib.lessons import lessons_of
from calib.teaching import STRENGTHS, Teacher
from edge.errors import HubwatchError
from edge.logbook.book import Logbook
from edge.logbook.entries import ReviewedSighting
from edge.options import BackendOption, ModelOption
from edge.runtime.bundle_writer import bundle_at, write_bundle
from edge.runtime.model import open_model
from edge.vision.inspection.detector import INSPECT, Detector
from edge.vision.inspection.memory import MEMORY_FILE, VerdictMemory


def learn(
    logbooks: Annotated[list[Path], typer.Argument(help="Logbooks, or folders that hold them.")],
    out: Annotated[Path, typer.Option(help="A new folder, or a bundle to replace.")],
    model: ModelOption = None,
    backend: BackendOption = None,
) -> None:
    """Copy a bundle, taught by the defects that an inspector has confirmed, dismissed and added."""
    bundle_at(out)
    with open_model(model, backend) as opened, Logbook.of(logbooks) as logbook:
        bundle = opened.bundle
        memory = taught_memory(logbook.reviewed_sightings(), Detector.of(opened)).packed()
    del opened  # Windows cannot replace the bundle while its weights are mapped.
    network = bundle.manifest.networks[INSPECT]
    checksums = network.checksums | {MEMORY_FILE: hashlib.sha256(memory).hexdigest()}
    networks = {INSPECT: msgspec.structs.replace(network, checksums=checksums)}
    write_bundle(out, bundle.manifest.name, networks, {MEMORY_FILE: memory}, bundle)
    print(f"Wrote {out}. Use it with --model.")


def taught_memory(reviewed: Iterable[ReviewedSighting], detector: Detector | None) -> VerdictMemory:
    """It replaces any that the detector has. Prints how it does, and raises if that is worse."""
    if not (detector and detector.checker):
        raise HubwatchError(
            "This bundle has no judge to teach. Leave out --model, or add one with edge-train defects "
            "and edge-export bundle --inspect."
        )
    lessons = list(lessons_of(reviewed, detector, replace(detector.checker, memory=None)))
    defects, turbines = [one.defect for one in lessons], [one.turbine for one in lessons]
    if len(set(defects)) < 2:
        raise HubwatchError(
            "Learning needs two reviewed defects or more. Give verdicts in edge ground first."
        )
    is_fleet, teacher = len(set(turbines)) > 1, Teacher(lessons)
    for strength in STRENGTHS:
        after = teacher.trial(strength, turbines if is_fleet else defects)
        if not after.is_worse_than(teacher.before):
            break
    print(
        "On turbines kept aside in turn:" if is_fleet else "On the one turbine's defects, kept aside in turn:"
    )
    print(f"  before: {teacher.before}\n  after:  {after}")
    proposed = {one.defect for one in lessons if math.isfinite(one.margin)}
    if unseen := {one.defect for one in lessons if one.is_real} - proposed:
        print(f"The proposer passes over {len(unseen)} real defects, which only edge-train defects can mend.")
    if after.is_worse_than(teacher.before):
        raise HubwatchError(
            "Nothing was written, because the taught bundle does worse. Look for like marks with opposite "
            "verdicts, or review more."
        )
    return teacher.memory(strength)
