"""Real photos: marks found, rust flagged on a site left out, and false findings on sound hubs."""

from collections.abc import Iterator
from pathlib import Path

from edge.scoring.labels import Sample, read_split
from edge.video.photo import read_photo
from edge.vision.finding import Finding, FindingKind, View
from edge.vision.pipeline import Pipeline
from train.defects.marks import read_marks
from train.defects.trials.matching import match, share
from train.sampling.stills import hub_boxes

RUSTY_SITE = "wta-bc"
CLEAN_PREFIXES = ("iliad_", "mosaic_")
JUDGED_HUB_PX = 120


def clean_samples(data: Path) -> list[Sample]:
    samples = [sample for sample in read_split(data / "train") if sample.name.startswith(CLEAN_PREFIXES)]
    return [s for s in samples if any(hub.long_side >= JUDGED_HUB_PX for hub in hub_boxes(s.mask()))]


def photo_trials(data: Path, pipeline: Pipeline) -> Iterator[str]:
    def inspect(sample: Sample) -> tuple[View, list[Finding]]:
        result = pipeline.photo(read_photo(sample.image_path))
        return result.view, result.findings

    marks, matched, total, unmatched = read_marks(data / "val"), 0, 0, 0
    for sample in read_split(data / "val"):
        truths = [box for _, box in marks[sample.name.casefold()]]
        found = [finding.box for finding in inspect(sample)[1]]
        hits = len(match(truths, found))
        matched, total, unmatched = matched + hits, total + len(truths), unmatched + len(found) - hits
    yield f"real marks in val matched: {share(matched, total)}; {unmatched} findings match none"

    marks, on_rust, as_rust, total = read_marks(data / "train"), 0, 0, 0
    for sample in read_split(data / "train"):
        rust = [box for kind, box in marks[sample.name.casefold()] if kind is FindingKind.CORROSION]
        if sample.site == RUSTY_SITE and rust:
            findings = inspect(sample)[1]
            total += 1
            on_rust += bool(match(rust, [finding.box for finding in findings]))
            as_rust += any(finding.kind is FindingKind.CORROSION for finding in findings)
    yield f"rusty pictures with a finding on a mark: {share(on_rust, total)}"
    yield f"rusty pictures with a corrosion finding: {share(as_rust, total)}"

    results = [inspect(sample) for sample in clean_samples(data)]
    inspected = sum(view.smallest_defect_px is not None for view, _ in results)
    false = sum(len(findings) for _, findings in results)
    yield f"sound hubs inspected: {share(inspected, len(results))}"
    yield f"false findings on them: {false}, {false / max(inspected, 1):.2f} a picture"
