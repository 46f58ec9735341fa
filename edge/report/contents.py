"""What a report says: each turbine as it now stands, worst first, and the farm's totals."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from edge.imaging.pose import Position
from edge.logbook.book import Logbook
from edge.logbook.entries import Defect, InputProblem, Inspection, InspectionResult, Turbine
from edge.logbook.importers.results import path_text
from edge.logbook.judging.coverage import SIDE_WORDS
from edge.logbook.wording import RESULT_WORDS

RESULTS = list(RESULT_WORDS)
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


class DatedDefect(NamedTuple):
    utc_s: float | None
    """Its inspection's start."""
    defect: Defect


class Absence(NamedTuple):
    """An earlier defect that was not found again, as it was last seen."""

    state: str
    utc_s: float | None
    defect: Defect


def grade(defect: Defect) -> int:
    return defect.severity or defect.suggested_severity


@dataclass(frozen=True, eq=False)
class Chapter:
    """One inspection, or a listed turbine that has none."""

    turbine: Turbine
    inspection: Inspection | None = None
    found: Sequence[Defect] = ()
    """Those that were dismissed too."""
    earlier: Sequence[Chapter] = field(default=(), repr=False)
    """The turbine's earlier inspections, oldest first."""

    @property
    def result(self) -> InspectionResult:
        return self.inspection.result if self.inspection else "not_flown"

    @property
    def utc_s(self) -> float | None:
        return self.inspection.started_utc_s if self.inspection else None

    @property
    def position(self) -> Position | None:
        return self.turbine.position or (self.inspection.position if self.inspection else None)

    @cached_property
    def defects(self) -> list[Defect]:
        return [defect for defect in self.found if defect.verdict != "dismissed"]

    @cached_property
    def absences(self) -> list[Absence]:
        return [
            Absence(unseen.state, *self._histories[unseen.history][-1])
            for unseen in (self.inspection.unseen if self.inspection else ())
            if unseen.history in self._histories
        ]

    @property
    def not_checked(self) -> list[Defect]:
        return [absence.defect for absence in self.absences if absence.state == "not_checked"]

    @property
    def worst(self) -> Defect | None:
        """An earlier defect counts until its place has been looked at again."""
        return max(
            self.defects + self.not_checked, key=lambda one: (grade(one), bool(one.severity)), default=None
        )

    @property
    def changes(self) -> Counter[str]:
        return Counter(defect.change for defect in self.defects if defect.change in ("new", "grown"))

    @property
    def reasons(self) -> list[str]:
        """Why it is incomplete. The logbook tells a pilot what to do at each side; an owner needs less."""
        if not (inspection := self.inspection):
            return ["There is no inspection of this listed turbine."]
        reasons = [one.text for one in inspection.shortfalls if one.cause != "side"]
        if len(reasons) == len(inspection.shortfalls):
            return reasons
        if inspection.can_tick and all(side.state == "not_seen" for side in inspection.coverage):
            return [*reasons, "The hub was inspected, but nothing confirms from which sides."]
        for state, words in UNFINISHED_SIDES.items():
            if sides := [one.side for one in inspection.coverage if one.required and one.state == state]:
                reasons.append(f"{words}: {', '.join(SIDE_WORDS[side] for side in sides)}.")
        return reasons

    def history(self, defect: Defect) -> list[DatedDefect]:
        """Oldest first, up to this inspection."""
        return [*self._histories.get(defect.history, ()), DatedDefect(self.utc_s, defect)]

    @cached_property
    def _histories(self) -> dict[str, list[DatedDefect]]:
        histories = defaultdict(list)
        for chapter in self.earlier:
            for defect in chapter.found:
                histories[defect.history].append(DatedDefect(chapter.utc_s, defect))
        return dict(histories)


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
        wanted = {inspection.id for inspection in logbook.inspections(day=day)}
        chapters: list[Chapter] = []
        for turbine in logbook.turbines():
            own: list[Chapter] = []
            for inspection in logbook.inspections(turbine.id):
                earlier = own[:] if inspection.started_utc_s else []
                own.append(Chapter(turbine, inspection, logbook.defects(inspection.id), earlier))
            kept = [chapter for chapter in own if chapter.inspection and chapter.inspection.id in wanted]
            chapters += kept or [Chapter(turbine)] * turbine.listed
        return cls(
            heading or ReportHeading(),
            chapters,
            [_without_folders(one, inputs) for one in logbook.problems()],
        )

    @cached_property
    def superseded(self) -> set[Chapter]:
        return {earlier for chapter in self.chapters for earlier in chapter.earlier}

    @cached_property
    def current(self) -> list[Chapter]:
        """Each turbine's last inspection, and any that has no date, since it may be the last."""
        return [chapter for chapter in self.chapters if chapter not in self.superseded]

    @property
    def flown(self) -> list[Chapter]:
        return [chapter for chapter in self.current if chapter.inspection]

    @property
    def defects(self) -> list[Defect]:
        return [defect for chapter in self.current for defect in chapter.defects]

    @property
    def worst_first(self) -> list[Chapter]:
        def rank(chapter: Chapter) -> tuple[int, ...]:
            worst = grade(chapter.worst) if chapter.worst else 0
            return -worst, not chapter.changes, RESULTS.index(chapter.result), -len(chapter.defects)

        return sorted(self.current, key=rank)

    @property
    def changed(self) -> list[tuple[Chapter, Defect]]:
        """The defects that are new or have grown, worst first."""
        pairs = [(chapter, defect) for chapter in self.current for defect in chapter.defects]
        return sorted(
            (pair for pair in pairs if pair[1].change in ("new", "grown")), key=lambda pair: -grade(pair[1])
        )

    @property
    def results(self) -> dict[str, int]:
        counts = Counter[str](chapter.result for chapter in self.current)
        return {result: counts[result] for result in RESULTS if counts[result]}

    @property
    def totals(self) -> dict[str, Counter[int]]:
        """By kind and then grade, the worst kind first."""
        totals: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for defect in sorted(self.defects, key=lambda one: (-grade(one), one.kind)):
            totals[defect.kind][grade(defect)] += 1
        return dict(totals)

    @property
    def made_with(self) -> list[str]:
        inspections = (chapter.inspection for chapter in self.current if chapter.inspection)
        return sorted({words for inspection in inspections for words in inspection.made_with})


def _without_folders(problem: InputProblem, inputs: Sequence[Path]) -> InputProblem:
    """A report gets sent on, so it says nothing of the folders above its inputs."""
    path, reason = problem.path, problem.reason
    above = {path_text(one.resolve().parent) + os.sep for one in inputs}
    for folder in sorted(above, key=len, reverse=True):
        path, reason = path.removeprefix(folder), reason.replace(folder, "")
    return InputProblem(path, reason)
