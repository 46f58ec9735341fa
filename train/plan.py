"""A whole training run, from a data folder to scores."""

from dataclasses import dataclass
from pathlib import Path

import torch
from msgspec.structs import replace

from edge.scoring.labels import Sample, read_classes, read_split, without_sites
from edge.scoring.metrics import Scores, evaluate
from train.checkpoint import load_adding_classes, load_network
from train.design import Design
from train.fit import Recipe, Run
from train.network.hubnet import HubNet, load_pretrained
from train.processes import Processes
from train.progress import show_progress
from train.sampling.batches import Batches
from train.sampling.training_set import TrainingSet
from train.torch_runner import torch_segmenter

CHECKPOINT_FILE = "checkpoint.safetensors"
NEW_CLASS_HANDICAP = 1.0


@dataclass(frozen=True)
class Plan:
    data: Path
    out: Path
    design: Design
    """Its classes come from the data, and all the rest from `start_from` if that is given."""
    recipe: Recipe
    start_from: Path | None = None
    renders: Path | None = None
    workers: int = 0
    backgrounds: tuple[Path, ...] = ()
    """Further photos with no hub in them."""


def train_and_score(plan: Plan) -> dict[str, Scores]:
    """Scores on val and on each site left out. A run that was begun in `plan.out` is resumed."""
    recipe, checkpoint = plan.recipe, plan.out / CHECKPOINT_FILE
    samples, scored = _splits(plan.data, recipe.leave_out)
    torch.manual_seed(recipe.seed)
    network, design = _first_network(plan, resuming=checkpoint.exists())
    plan.out.mkdir(parents=True, exist_ok=True)
    with Processes() as processes:
        teacher = (
            load_network(plan.start_from)[0]
            if plan.start_from and design.geometry and not plan.renders
            else None
        )
        run = Run(network, design, recipe, processes, teacher)
        if checkpoint.exists():
            run.resume(checkpoint)
        stills = TrainingSet(
            samples, plan.renders, recipe.rendered_share, len(design.classes), plan.backgrounds
        )
        batches = Batches(stills, design, recipe.batch, f"{recipe.seed}/{processes.rank}")
        show_progress(run.fit(batches, checkpoint, plan.workers), run.step, recipe.steps, processes.leads)
    segmenter = torch_segmenter(network, design)
    return {
        name: evaluate(segmenter, split, design.classes) for name, split in scored.items() if processes.leads
    }


def _splits(data: Path, leave_out: tuple[str, ...]) -> tuple[list[Sample], dict[str, list[Sample]]]:
    samples, scored = read_split(data / "train"), {"val": read_split(data / "val")}
    scored |= {site: [sample for sample in samples if sample.site == site] for site in leave_out}
    return without_sites(samples, leave_out), scored


def _first_network(plan: Plan, resuming: bool) -> tuple[HubNet, Design]:
    earlier, design = load_network(plan.start_from) if plan.start_from else (None, plan.design)
    design = replace(design, classes=read_classes(plan.data))
    network = HubNet(design)
    if earlier:
        load_adding_classes(network, earlier.state_dict(), 2, NEW_CLASS_HANDICAP)
    elif not resuming:
        load_pretrained(network.semantic.trunk)
    return network, design
