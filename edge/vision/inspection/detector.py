"""Propose, then check: the defect networks, and the score from which each kind of mark is a finding."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.picture import Picture
from edge.runtime.bundle import Bundle, batched_pass
from edge.runtime.model import Model
from edge.runtime.runner import Runner
from edge.vision.finding import FindingKind
from edge.vision.inspection.area import InspectedArea
from edge.vision.inspection.bolts import missing_bolts
from edge.vision.inspection.checker import Calibration, Checker, Opinion
from edge.vision.inspection.crop_check import CHECK, crop_check
from edge.vision.inspection.judge import JUDGE, PART, Judge
from edge.vision.inspection.memory import MEMORY_FILE, VerdictMemory
from edge.vision.inspection.quality import paint_of
from edge.vision.inspection.recall import Recall
from edge.vision.inspection.rotor import SMALLEST_HUB_PX, RotorLook, look_at_rotor
from edge.vision.inspection.scanner import Mark, Proposal, chance_of, level_scales, log_odds_of, scan
from edge.vision.mask import HubMask

INSPECT = "inspect"
"""The name of the defect networks in a bundle, and of the pass that proposes."""
DEFAULT_THRESHOLDS = dict.fromkeys(FindingKind, 0.6) | {
    FindingKind.CRACK: 0.7,
    FindingKind.STAIN: 0.75,
    FindingKind.MISSING_BOLT: 1.0,
}
"""For a bundle that names none. At 1, a kind is never raised."""
GENEROUS_CHANCE = 0.3
UNCHECKED_CHANCE = 0.5
CLEAR_MARGIN = 1.0
"""In log odds. A first opinion that is further from the threshold would stand after any other window."""
NEIGHBOUR_DISMISSAL = 2.0
"""The same, to dismiss a mark from another's window. It is stricter, since a miss is the worse fault."""
GRAVE_KINDS = FindingKind.CRACK, FindingKind.BROKEN_SHELL
"""The later gives its kind to whatever it is merged with."""
SAME_MARK_OVERLAP = 0.3
SAME_MARK_IOU = 0.1
WITHIN_BREAK = 0.5

Thresholds = dict[FindingKind, float]


def as_settings(thresholds: Thresholds) -> dict[str, float]:
    """Thresholds as a bundle's manifest holds them."""
    return {f"{kind.value}_threshold": value for kind, value in thresholds.items()}


def from_settings(settings: Mapping[str, float]) -> Thresholds:
    return {
        kind: settings.get(f"{kind.value}_threshold", usual) for kind, usual in DEFAULT_THRESHOLDS.items()
    }


def kinds_of(classes: Iterable[str]) -> tuple[FindingKind, ...]:
    """The kinds among a network's classes, which start with "sound"."""
    try:
        return tuple(FindingKind(name) for name in classes if name != "sound")
    except ValueError as error:
        raise HubwatchError(
            f"The bundle has a kind of finding that is unknown here ({error}). Upgrade hubwatch."
        ) from error


def kinds_searched(bundle: Bundle) -> tuple[str, ...]:
    """Those that it can raise, for the report to name. A rule finds missing bolts, with any networks."""
    if INSPECT not in (networks := bundle.manifest.networks):
        return ()
    known = {name.rpartition("/")[2] for network in networks.values() for name in network.classes}
    known.add(FindingKind.MISSING_BOLT.value)
    thresholds = from_settings(networks[INSPECT].settings)
    return tuple(kind.value for kind in FindingKind if kind.value in known and thresholds[kind] < 1)


@dataclass(frozen=True)
class Detector:
    runner: Runner
    kinds: Sequence[FindingKind]
    """That the proposer tells apart, in its order."""
    thresholds: Thresholds
    checker: Checker | None = None
    rotor_look: Callable[[Picture, HubMask], RotorLook] | None = None

    @classmethod
    def of(cls, model: Model) -> Detector | None:
        """None for a bundle with no defect network, which can inspect nothing."""
        if INSPECT not in model.networks:
            return None
        network = model.networks[INSPECT]
        taught = MEMORY_FILE in network.checksums
        memory = VerdictMemory.read(model.bundle.folder / MEMORY_FILE) if taught else None
        classes = {name: each.classes for name, each in model.networks.items()}
        return cls.running(model.runners, classes, network.settings, memory)

    @classmethod
    def running(
        cls,
        runners: Mapping[str, Runner],
        classes: Mapping[str, Sequence[str]],
        settings: Mapping[str, float],
        memory: VerdictMemory | None = None,
    ) -> Detector:
        """`classes` are each network's."""
        scanner, cropper = (runners.get(batched_pass(name), runners.get(name)) for name in (INSPECT, CHECK))
        assert scanner is not None
        detector, calibration = (
            cls(scanner, kinds_of(classes[INSPECT]), from_settings(settings)),
            Calibration.of(settings),
        )
        if JUDGE in runners:
            kinds_of(name.split("/")[1] for name in classes[JUDGE] if not name.startswith(PART))
            judge = Judge(runners[JUDGE], classes[JUDGE])
            rotor_look = partial(look_at_rotor, judge, settings=settings)
            return replace(detector, checker=Checker.of(judge, calibration, memory), rotor_look=rotor_look)
        if cropper is not None:
            return replace(
                detector, checker=Checker(partial(crop_check, cropper, detector.kinds), calibration, memory)
            )
        return detector

    def rotor(self, picture: Picture, hub: HubMask) -> RotorLook | None:
        """None if the bundle has no judge, or the hub is a speck."""
        return (
            self.rotor_look(picture, hub)
            if self.rotor_look and hub.box.long_side >= SMALLEST_HUB_PX
            else None
        )

    def marks(
        self, picture: Picture, hub: HubMask, allowance: float = 0.0, recall: Recall | None = None
    ) -> list[Mark]:
        """Every fine mark on the hub and its blades' roots that may be a defect, strongest first.

        `allowance` is added to the log odds of the checked marks.
        """
        area = (InspectedArea.round_hub if self.checker else InspectedArea.within_hub)(hub, picture.box)
        if not area.box.area:
            return []
        scales, paint_bgr = level_scales(hub.box.long_side), paint_of(picture, hub)
        least_chance = GENEROUS_CHANCE if self.checker else UNCHECKED_CHANCE
        rest = recall.cleared.take_rest(picture, area) if recall and len(scales) > 1 else None
        proposals = scan(self.runner, self.kinds, picture, area, scales, paint_bgr, least_chance, rest)
        if self.checker:
            marks = self._checked(picture, proposals, paint_bgr, allowance, recall)
        else:
            marks = [Mark(one.likeliest_kind, one.score, one.box) for one in proposals]
        if self.thresholds[FindingKind.MISSING_BOLT] < 1:
            search = partial(missing_bolts, picture, area)
            marks += recall.missing_bolts(search) if recall else search()
        return self.merged(marks)

    def _checked(
        self,
        picture: Picture,
        proposals: list[Proposal],
        paint_bgr: tuple[float, ...],
        allowance: float,
        recall: Recall | None,
    ) -> list[Mark]:
        """The closer to its threshold, the more windows one gets. A plain case can do with a neighbour's."""
        checker = self.checker
        assert checker
        proposals = sorted(
            (one for one in proposals if one.score > checker.least_proposal), key=lambda one: -one.score
        )
        opinions = {one: kept for one in proposals if recall and (kept := recall.opinion_of(one.box))}

        def margin(proposal: Proposal, opinion: Opinion) -> float:
            threshold = self.threshold_log_odds(checker.mark(proposal, opinion).kind)
            return checker.log_odds(proposal, opinion) + allowance - threshold

        for proposal in proposals:
            while not (so_far := opinions.get(proposal)) or (
                so_far.windows < checker.most_windows
                and abs(margin(proposal, so_far)) * so_far.windows <= CLEAR_MARGIN
            ):
                unseen = [one for one in proposals if one is not proposal and one not in opinions]
                seen = checker.check(picture, [proposal, *unseen], paint_bgr, so_far.windows if so_far else 0)
                own = seen.pop(proposal)
                opinions[proposal] = so_far.averaged_with(own) if so_far else own
                for other, opinion in seen.items():
                    if not -NEIGHBOUR_DISMISSAL <= margin(other, opinion) <= CLEAR_MARGIN:
                        opinions[other] = opinion
        if recall:
            recall.keep({one.box: opinion for one, opinion in opinions.items()})
        return [checker.mark(one, opinions[one], allowance) for one in proposals]

    def threshold_log_odds(self, kind: FindingKind) -> float:
        return log_odds_of(min(max(self.thresholds[kind], 1e-6), 1 - 1e-6))

    def is_convincing(self, mark: Mark) -> bool:
        return mark.score > self.thresholds[mark.kind]

    def is_near_miss(self, mark: Mark) -> bool:
        least = chance_of(self.threshold_log_odds(mark.kind) - CLEAR_MARGIN)
        return mark.score > least and not self.is_convincing(mark)

    def merged(self, marks: Iterable[Mark]) -> list[Mark]:
        """One mark for what several levels saw, and for the pieces of one defect."""
        kept: list[Mark] = []
        for mark in sorted(marks, key=self._precedence, reverse=True):
            if not self.is_convincing(mark):
                if all(mark.box.overlap(other.box) < SAME_MARK_OVERLAP for other in kept):
                    kept.append(mark)
                continue
            if same := [other for other in kept if _are_one(other, mark)]:
                whole = replace(same[0], box=Box.enclosing([one.box for one in (*same, mark)]))
                kept = [whole if other is same[0] else other for other in kept if other not in same[1:]]
            else:
                kept.append(mark)
        return sorted(kept, key=lambda mark: (not self.is_convincing(mark), -mark.score))

    def _precedence(self, mark: Mark) -> tuple[bool, int, float]:
        is_convincing = self.is_convincing(mark)
        is_grave = is_convincing and mark.kind in GRAVE_KINDS
        return is_convincing, GRAVE_KINDS.index(mark.kind) if is_grave else -1, mark.score


def _are_one(first: Mark, second: Mark) -> bool:
    """A chip within a wide stain is a defect of its own. What lies in a break is a part of it."""
    if first.kind is FindingKind.BROKEN_SHELL and first.box.overlap(second.box) > WITHIN_BREAK:
        return True
    if first.kind is not second.kind:
        return first.box.iou(second.box) > SAME_MARK_IOU
    reach_px = min(first.box.long_side, second.box.long_side) // 4
    return first.box.grown(reach_px).intersect(second.box).area > 0
