"""The paper's ablation: each part added to the baseline alone, then all three, at one budget."""

import statistics
from collections.abc import Iterator
from dataclasses import replace

from msgspec.structs import replace as changed

from edge.scoring.labels import Sample, read_split
from edge.scoring.metrics import Scores
from edge.vision.mask import union
from edge.vision.segmenter import Segmenter
from train.checkpoint import load_network
from train.plan import CHECKPOINT_FILE, Plan, train_and_score
from train.sampling.stills import hub_boxes
from train.torch_runner import torch_segmenter

# Attention, enhanced aggregation, dynamic threshold loss.
VARIANTS = {
    "baseline": (False, False, False),
    "attention": (True, False, False),
    "aggregation": (False, True, False),
    "loss": (False, False, True),
    "all": (True, True, True),
}


def ablation_table(plan: Plan, seeds: int) -> Iterator[str]:
    """Markdown rows: each figure in percent on val, as the seeds' mean and their range."""
    yield "| variant | mIoU | F1 | hub IoU | hub IoU, shown where |\n|---|---|---|---|---|"
    for name, (attention, guided, threshold_loss) in VARIANTS.items():
        runs = [
            _figures(
                replace(
                    plan,
                    out=plan.out / f"{name}-{seed}",
                    design=changed(plan.design, attention=attention, guided=guided),
                    recipe=changed(plan.recipe, threshold_loss=threshold_loss, seed=seed),
                )
            )
            for seed in range(seeds)
        ]
        cells = [
            f"{statistics.fmean(values):.1f} ({min(values):.1f} to {max(values):.1f})"
            for values in zip(*runs, strict=True)
        ]
        yield f"| {name} | {' | '.join(cells)} |"


def _figures(plan: Plan) -> list[float]:
    scores = train_and_score(plan)["val"]
    segmenter = torch_segmenter(*load_network(plan.out / CHECKPOINT_FILE))
    shown = iou_when_shown(segmenter, read_split(plan.data / "val"))
    return [100 * figure for figure in (scores.miou, scores.f1, scores.hub_iou, shown)]


def iou_when_shown(segmenter: Segmenter, samples: list[Sample]) -> float:
    """Hub IoU of one close look at each labelled hub: the outline, apart from finding and accepting it."""
    scores = Scores()
    for sample in samples:
        picture, true = sample.read()
        hubs = [hub for box in hub_boxes(true) if (hub := segmenter.outline(picture, box))]
        scores.add(sample.name, union(hubs, picture), true)
    return scores.hub_iou
