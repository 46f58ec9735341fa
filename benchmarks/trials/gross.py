"""Gross damage on makes that no network trained on, and pictures with no turbine in them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.trials.cases import Case, as_jpeg, labelled
from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture
from edge.scoring.labels import read_split
from edge.video.photo import list_photos, read_photo
from edge.vision.finding import FindingKind
from edge.vision.pipeline import Pipeline
from train.defects.decal import apply_decal, log_uniform, turned
from train.defects.large_damage import drawn_hole, flung_grease, lifted_hole, set_in
from train.defects.renders import Render, RenderPlan, cached_render
from train.defects.rotors import SMALLEST_OF_HUB
from train.defects.scores import share
from train.scenes.chance import Chance
from train.scenes.clutter import generate_clutter
from train.scenes.components import Component
from train.scenes.lattices import generate_lattices
from train.scenes.scene import render_scene
from train.scenes.turbine.rotor_editor import BREAKS
from train.shipped import bare_blades

FIRST_UNSEEN_SEED = 200_000
BROKEN_RENDERS, SOUND_RENDERS = 60, 40
HOLE_OF_HUB = (0.25, 0.6)
SMALLEST_HOST_PX = 56


def _as_case(render: Render) -> Case:
    box = Box(*cv2.boundingRect(render.broken))
    hub = np.uint8(255) * (render.components == Component.HUB)
    truths = [(FindingKind.BROKEN_SHELL, box)] * bool(box.area)
    return Case(f"{render.plan.break_kind} {render.plan.seed}", as_jpeg(render.bgr, 92), hub, truths)


def broken_renders(data: Path, footage: Path) -> list[Render]:
    """Those in which the break shows."""
    backgrounds = bare_blades(data, held_back=True)
    plans = (RenderPlan(seed, 512, 170, Chance(seed).pick(BREAKS)) for seed in count(FIRST_UNSEEN_SEED))
    renders = (cached_render(plan, footage, backgrounds) for plan in plans)
    plain = (one for one in renders if one.broken.sum() > (SMALLEST_OF_HUB * one.plan.hub_px) ** 2)
    return list(islice(plain, BROKEN_RENDERS))


def sharp_renders(data: Path, footage: Path) -> list[Case]:
    """Sound, close, and with much hardware."""
    backgrounds, seeds = (
        bare_blades(data, held_back=True),
        range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + SOUND_RENDERS),
    )
    return [_as_case(cached_render(RenderPlan(seed, 720, 420), footage, backgrounds)) for seed in seeds]


def tune_hubs(data: Path) -> list[Case]:
    return list(labelled(data / "hubs" / "tune", hub_px=SMALLEST_HOST_PX))


def holes_set_in(hosts: Iterable[Case], renders: Iterable[Render], is_drawn: bool) -> Iterator[Case]:
    rng, holes = np.random.default_rng(0), [hole for one in renders if (hole := lifted_hole(one)) is not None]
    for number, host in enumerate(hosts):
        bgr, size_px = host.bgr.copy(), round(host.hub_px * log_uniform(rng, *HOLE_OF_HUB))
        if is_drawn:
            hole = drawn_hole(size_px, generate_clutter(number, (128, 128)), rng)
        else:
            hole = cv2.resize(holes[number % len(holes)], (size_px, size_px))
        box = Box(*cv2.boundingRect((set_in(bgr, hole, host.mask, rng) > 0.5).view(np.uint8)))
        yield Case(host.name, as_jpeg(bgr, 90), host.mask, [(FindingKind.BROKEN_SHELL, box)])


def wide_stains(hosts: Iterable[Case]) -> Iterator[Case]:
    """They run from one side of the hub across it. Those that darken it by under a tenth are left out."""
    rng = np.random.default_rng(0)
    for host in hosts:
        bgr, (y, x) = host.bgr.copy(), rng.choice(np.argwhere(host.mask))
        down, right = np.argwhere(host.mask).mean(axis=0) - (y, x)
        decal = turned(flung_grease(2 * host.hub_px, rng), np.degrees(np.arctan2(right, down)))
        plain = apply_decal(bgr, decal, (x, y), host.mask) > 0.1 * cv2.mean(host.bgr, host.mask)[1]
        if plain.sum() > (SMALLEST_OF_HUB * host.hub_px) ** 2:
            truth = FindingKind.STAIN, Box(*cv2.boundingRect(plain.view(np.uint8)))
            yield Case(host.name, as_jpeg(bgr, 90), host.mask, [truth])


def gross_cases(data: Path, footage: Path) -> dict[str, Iterable[Case]]:
    renders, hosts = broken_renders(data, footage), tune_hubs(data)
    return {
        "rendered breaks": map(_as_case, renders),
        "rendered holes set into tune's hubs": holes_set_in(hosts, renders, is_drawn=False),
        "drawn holes set into tune's hubs": holes_set_in(hosts, renders, is_drawn=True),
        "wide stains painted on tune's hubs": wide_stains(hosts),
    }


def gross_trials(data: Path, footage: Path, pipeline: Pipeline) -> Iterator[str]:
    for name, cases in gross_cases(data, footage).items():
        counts: Counter[str] = Counter()
        for case in cases:
            result, ((kind, box),) = pipeline.photo(PackedPicture(case.bgr)), case.truths
            on_it = [one.kind for one in result.findings if one.box.overlap(box) > 0.3]
            counts.update(cases=1, hub=bool(result.hubs), named=kind in on_it, raised=bool(on_it))
        hub, named, raised = (share(counts[what], counts["cases"]) for what in ("hub", "named", "raised"))
        yield f"{name}: hub found in {hub}, raised as the right kind in {named}, as any in {raised}"
    for name, whole in ("tune", tune_hubs(data)), ("sharp renders", sharp_renders(data, footage)):
        kinds = [{one.kind for one in pipeline.photo(PackedPicture(case.bgr)).findings} for case in whole]
        false = sum(FindingKind.BROKEN_SHELL in each for each in kinds)
        yield f"a false break on {name}: {share(false, len(kinds))}"


def pictures_with_no_turbine(data: Path) -> dict[str, Iterable[np.ndarray]]:
    """None was trained on."""
    seeds, size = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + 60), (640, 480)
    other_things = (
        data / "defects" / name / "images" for name in ("cracks-tile", "cracks-concrete", "cracks-gelcoat")
    )
    return {
        "the case sky-as-hub": (
            read_photo(path).pixels for path in list_photos(data / "cases" / "sky-as-hub" / "card")
        ),
        "photos of tile, concrete and boats": (
            read_photo(path).pixels for each in other_things for path in list_photos(each)
        ),
        "drawn cranes and masts": (as_jpeg(generate_lattices(seed, size), 90) for seed in seeds),
        "drawn clutter": (as_jpeg(generate_clutter(seed, size), 90) for seed in seeds),
        "rendered landscapes": (render_scene(seed, size, framing="no turbine")[0] for seed in seeds),
    }


def no_turbine_trials(data: Path, pipeline: Pipeline) -> Iterator[str]:
    empty = (
        one for split in ("train", "val") for one in read_split(data / "hubs" / split) if one.site == "dtu"
    )
    no_hub = {"DTU's photos with no hub": (one.read()[0].pixels for one in empty if not one.mask().any())}
    for name, pictures in (pictures_with_no_turbine(data) | no_hub).items():
        results = [
            (bool(one.hubs), one.inspected) for one in map(pipeline.photo, map(PackedPicture, pictures))
        ]
        hubs, inspected = (share(sum(column), len(results)) for column in zip(*results, strict=True))
        yield f"{name}: a hub in {hubs}, inspected in {inspected}"
