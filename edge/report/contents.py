"""What a report says: each turbine as the logbook has assessed it, worst first, and the farm's totals."""

from __future__ import annotations

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from edge.imaging.pose import Position
from edge.logbook.assessing.coverage import SIDE_WORDS
from edge.logbook.assessing.queue import still_open
from edge.logbook.book import Logbook
from edge.logbook.entries import Defect, EarlierDefect, InputProblem, Inspection, InspectionResult, Turbine
from edge.logbook.importers.results import path_text
from edge.logbook.wording import STATUS_WORDS

URGENT_GRADE = 4
UNFINISHED_SIDES = {
    "not_seen": "Not seen",
    "partly_seen": "Seen only in part",
    "too_coarse": "Not seen finely enough",
}


@dataclass(frozen=True)
class ReportHeading:
    client: str | None = None
    site: str | None = None
    inspector: str | None = None


@dataclass(frozen=True, eq=False)
class Chapter:
    """One inspection, or a turbine that was not flown."""

    turbine: Turbine
    inspection: Inspection | None = None
    found: Sequence[Defect] = ()
    """Those that were dismissed too."""
    faint: Sequence[Defect] = ()
    unseen: Sequence[EarlierDefect] = ()
    """Those that were open before, and were not found this time."""
    earlier: Sequence[Chapter] = field(default=(), repr=False)
    """The turbine's earlier inspections, oldest first."""

    @property
    def result(self) -> InspectionResult:
        return self.inspection.result if self.inspection else "not_flown"

    @property
    def status(self) -> str:
        return self.inspection.status if self.inspection else "not_flown"

    @property
    def utc_s(self) -> float | None:
        return self.inspection.started_utc_s if self.inspection else None

    @property
    def position(self) -> Position | None:
        return self.turbine.position or (self.inspection.position if self.inspection else None)

    @property
    def last_flown(self) -> Inspection | None:
        return self.inspection or (self.earlier[-1].inspection if self.earlier else None)

    @property
    def worst_grade(self) -> int:
        return (self.last_flown and self.last_flown.worst_grade) or 0

    @cached_property
    def defects(self) -> list[Defect]:
        return [defect for defect in self.found if defect.verdict != "dismissed"]

    @cached_property
    def open_defects(self) -> list[Defect]:
        return still_open(self.found, self.unseen)

    @property
    def earlier_open(self) -> int:
        return sum(one.defect.is_open for one in self.unseen)

    @property
    def reasons(self) -> list[str]:
        """Why it is incomplete, with the sides taken together."""
        if not (inspection := self.inspection):
            return [f"This turbine was not flown{' this time' if self.earlier else ''}."]
        reasons = [one.text for one in inspection.shortfalls if one.cause != "side"]
        if len(reasons) == len(inspection.shortfalls):
            return reasons
        if inspection.can_tick and all(side.state == "not_seen" for side in inspection.coverage):
            return [*reasons, "The hub was inspected, but nothing confirms from which sides."]
        for state, words in UNFINISHED_SIDES.items():
            if sides := [one.side for one in inspection.coverage if one.required and one.state == state]:
                reasons.append(f"{words}: {', '.join(SIDE_WORDS[side] for side in sides)}.")
        return reasons

    @property
    def caveats(self) -> list[str]:
        """The reasons and doubts, for the owner."""
        texts = [*self.reasons, *self.inspection.doubts] if self.inspection else []
        return list(dict.fromkeys(map(_without_orders, texts)))

    @property
    def doubt(self) -> str | None:
        """On whether its defects are this turbine's."""
        return " ".join(map(_without_orders, self.last_flown.doubts if self.last_flown else ())) or None

    def history(self, defect: Defect) -> list[Defect]:
        """The same defect in the earlier inspections, oldest first."""
        return self._histories[defect.record]

    @cached_property
    def _histories(self) -> defaultdict[str, list[Defect]]:
        histories = defaultdict(list)
        for defect in (one for chapter in self.earlier for one in chapter.found):
            histories[defect.record].append(defect)
        return histories


@dataclass(frozen=True, eq=False)
class Report:
    heading: ReportHeading
    chapters: Sequence[Chapter]
    """In the natural order of names, and then oldest first."""
    problems: Sequence[InputProblem]

    @classmethod
    def of(
        cls,
        logbook: Logbook,
        inputs: Sequence[Path],
        heading: ReportHeading | None = None,
        day: date | None = None,
    ) -> Report:
        reported = logbook.reported(day)
        wanted = {one.id: one.started_utc_s or math.inf for one in reported}
        ended_s = max(wanted.values(), default=0)
        not_flown = {turbine.id for turbine in logbook.not_flown(reported)}
        chapters: list[Chapter] = []
        for turbine in logbook.turbines():
            own: list[Chapter] = []
            for one in logbook.inspections(turbine.id):
                defects = logbook.defects(one.id), logbook.faint(one.id), logbook.earlier_defects(one.id)
                own.append(Chapter(turbine, one, *defects, earlier=own[:]))
            chapters += [one for one in own if one.inspection and one.inspection.id in wanted]
            if turbine.id in not_flown:
                earlier = [one for one in own if (one.utc_s or 0) <= ended_s]
                # Its defects stay open through a year in which it is not flown.
                unseen = list(map(EarlierDefect, earlier[-1].open_defects if earlier else ()))
                chapters.append(Chapter(turbine, unseen=unseen, earlier=earlier))
        problems = [_without_folders(one, inputs) for one in logbook.problems()]
        return cls(heading or ReportHeading(), chapters, problems)

    @cached_property
    def current(self) -> list[Chapter]:
        """One for each turbine."""
        return list({chapter.turbine.id: chapter for chapter in self.chapters}.values())

    @cached_property
    def flown(self) -> list[Inspection]:
        return [chapter.inspection for chapter in self.current if chapter.inspection]

    @cached_property
    def sections(self) -> list[Chapter]:
        return [chapter for chapter in self.current if chapter.inspection or chapter.open_defects]

    @cached_property
    def defects(self) -> list[Defect]:
        """The open ones."""
        return [defect for chapter in self.current for defect in chapter.open_defects]

    @property
    def unreviewed(self) -> int:
        return sum(one.waits for one in self.defects)

    @property
    def worst_first(self) -> list[Chapter]:
        return sorted(self.current, key=lambda one: (-one.worst_grade, list(STATUS_WORDS).index(one.status)))

    @property
    def urgent(self) -> list[tuple[Chapter, Defect]]:
        """The gravest first, and among those the ones that an inspector has confirmed."""
        pairs = [(chapter, one) for chapter in self.current for one in chapter.open_defects]
        return sorted(
            (pair for pair in pairs if pair[1].grade >= URGENT_GRADE),
            key=lambda pair: (-pair[1].grade, pair[1].waits),
        )

    @property
    def changed(self) -> list[tuple[Chapter, Defect]]:
        """The defects that are new or have grown, worst first."""
        pairs = [(chapter, one) for chapter in self.current for one in chapter.found if one.is_open]
        return sorted(
            (pair for pair in pairs if pair[1].change in ("new", "grown")), key=lambda pair: -pair[1].grade
        )

    @property
    def results(self) -> dict[str, int]:
        counts = Counter(chapter.status for chapter in self.current)
        return {status: counts[status] for status in STATUS_WORDS if counts[status]}

    @property
    def totals(self) -> dict[str, Counter[int]]:
        """By kind and then grade, the worst kind first."""
        totals: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for defect in sorted(self.defects, key=lambda one: (-one.grade, one.kind)):
            totals[defect.kind][defect.grade] += 1
        return dict(totals)

    @cached_property
    def searches(self) -> Counter[tuple[str, ...]]:
        """How many turbines were searched for each set of kinds."""
        return Counter(one.kinds for one in self.flown if one.inspected)

    @property
    def made_with(self) -> list[str]:
        return sorted({words for inspection in self.flown for words in inspection.made_with})


def _without_orders(text: str) -> str:
    """The logbook says what is wrong, then perhaps what "It" may mean, and then what the crew should do."""
    return re.split(r"(?<=\.) (?!It )(?=[A-Z])", text)[0]


def _without_folders(problem: InputProblem, inputs: Sequence[Path]) -> InputProblem:
    """A report gets sent on, so it says nothing of the folders above its inputs."""
    path, reason = problem.path, problem.reason
    above = {path_text(one.resolve().parent) + os.sep for one in inputs}
    for folder in sorted(above, key=len, reverse=True):
        path, reason = path.removeprefix(folder), reason.replace(folder, "")
    return InputProblem(path, reason)
