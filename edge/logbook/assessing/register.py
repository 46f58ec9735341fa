"""Lays the inspector's word over a turbine's proposed defects, and carries it from year to year.

It reads no picture and asks the machine nothing, so a verdict is quick and moves nothing else.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from msgspec.structs import replace

from edge.logbook.assessing.grades import base_grade, gravity, suggested_grade
from edge.logbook.assessing.records import Record, Records
from edge.logbook.assessing.result import result_of
from edge.logbook.assessing.reviews import Reviews, claims_of, given_values
from edge.logbook.assessing.sign_off import checked
from edge.logbook.entries import Defect, EarlierState, Inspection, Sighting, Unseen, Verdict
from edge.logbook.matching.sightings import size_share
from edge.logbook.storing.schema import Claim, DefectRef
from edge.logbook.storing.table import Database, short_id

VERDICT_ORDER: tuple[Verdict, ...] = "confirmed", "unreviewed", "dismissed"
"""Of merged defects' verdicts, the first stays."""
STATES = get_args(EarlierState)
CLOSED = "no_longer_seen", "repaired"
MUCH_MORE_RATIO = 1.5
"""Two boxes round one mark seldom differ so much."""


@dataclass
class _RecordState:
    """How a record stands after the inspections so far."""

    ref: DefectRef
    seen: list[Defect] = field(default_factory=list)
    is_open: bool = False
    is_confirmed: bool = False
    verdict: Verdict | None = None
    dismissed: list[Sighting] = field(default_factory=list)
    """Those that a person dismissed."""
    carried: dict[str, Any] = field(default_factory=dict)
    graded_as: str = ""
    """The kind that it had when it was last graded."""

    @property
    def last(self) -> Defect | None:
        return self.seen[-1] if self.seen else None

    def see(self, defect: Defect, reviews: Reviews) -> Defect:
        own, proposal, carried = given_values(reviews, defect.sightings), defect.proposal, self.carried
        carried |= {name: "\n".join(filter(None, own[name])) for name in ("note", "action") if name in own}
        carried |= {name: max(own[name]) for name in ("severity", "component", "place") if name in own}
        carried |= {"kind": max(own["kind"], key=base_grade)} if "kind" in own else {}
        overruled = _kinds_given("kind", defect, reviews) or {self.last.proposal.kind if self.last else ""}
        if graded := _kinds_given("severity", defect, reviews):
            self.graded_as = max((self._kind(one, overruled) for one in graded), key=gravity)
        kind, component = self._kind(proposal.kind, overruled), carried.get("component", "hub")
        if kind != carried.get("kind"):
            carried.pop("kind", None)
        severity = carried.get("severity") or None
        lapsed = severity if gravity(kind) > gravity(self.graded_as) else None
        suggested = suggested_grade(kind, defect.part, defect.size_mm, defect.size_share)
        change = next(filter(None, own.get("change", ())), None)
        verdict, came_back = self._verdict(defect, own, reviews)
        return replace(
            defect,
            record=self.ref.record,
            ref=self.ref.ref,
            ref_is_provisional=not (self.ref.is_kept and self.ref.is_named),
            number=self.ref.number,
            kind=kind,
            verdict=verdict,
            suggested_verdict=self.verdict,
            state="dismissed" if verdict == "dismissed" else "open",
            came_back=came_back,
            faint=proposal.faint and not (self.is_open or own.keys() - {"record"}),
            note=carried.get("note", ""),
            note_revision=short_id(carried.get("note", "")),
            action=carried.get("action", ""),
            severity=None if lapsed else severity,
            suggested_severity=max(suggested, lapsed or 0),
            lapsed_severity=lapsed,
            component=component,
            place=proposal.place if component == "hub" else None,
            place_words=carried.get("place") or (proposal.place_words if component == "hub" else None),
            change=change or proposal.change,
            change_suggested=bool(proposal.change and not change),
        )

    def _kind(self, found: str, overruled: Collection[str]) -> str:
        """The inspector's, until a graver one is found that they have not overruled."""
        given: str | None = self.carried.get("kind")
        if given and (found in overruled or base_grade(found) <= base_grade(given)):
            return given
        # While it is open, only an inspector makes its kind milder.
        return max(found, self.last.kind, key=gravity) if self.is_open and self.last else found

    def _verdict(
        self, defect: Defect, own: Mapping[str, list[Any]], reviews: Reviews
    ) -> tuple[Verdict, bool]:
        """A dismissal covers later sightings too, unless one shows much more than the inspector saw."""
        verdicts = {
            one.id: reviews[one.id].fields.get("verdict") for one in defect.sightings if one.id in reviews
        }
        self.dismissed += [one for one in defect.sightings if verdicts.get(one.id) == "dismissed"]
        given: list[Verdict] = own.get("verdict", [])
        is_taken_up = any([*own.get("severity", ()), *own.get("note", ())])
        is_carried = self.verdict == "dismissed" and not self.is_open and not is_taken_up
        verdict = min(given, key=VERDICT_ORDER.index, default="dismissed" if is_carried else "unreviewed")
        if verdict != "dismissed":
            return verdict, False
        came_back = (not given and defect.proposal.change == "grown") or any(
            _shows_more(one, self.dismissed) for one in defect.sightings if not verdicts.get(one.id)
        )
        return "unreviewed" if came_back else verdict, came_back

    def take(self, defect: Defect) -> bool:
        """Gives whether it counts as seen. To dismiss a sighting does not close what was confirmed before."""
        if defect.faint or (defect.verdict == "dismissed" and self.is_confirmed):
            return False
        self.seen.append(defect)
        self.is_open = defect.verdict != "dismissed"
        self.is_confirmed |= defect.verdict == "confirmed"
        self.verdict = self.verdict if defect.verdict == "unreviewed" else defect.verdict
        return True


def _kinds_given(name: str, defect: Defect, reviews: Reviews) -> set[str]:
    """The kinds of those sightings that it had when the inspector gave this field."""
    return {one.kind for one in defect.sightings if one.id in reviews and reviews[one.id].fields.get(name)}


def _shows_more(sighting: Sighting, dismissed: Sequence[Sighting]) -> bool:
    """It is of another kind that is no milder, much surer, much larger, or seen in much more detail."""
    surest, kinds = max(one.score for one in dismissed), {one.kind for one in dismissed}
    return (
        (sighting.kind not in kinds and base_grade(sighting.kind) >= max(map(base_grade, kinds)))
        or sighting.score - surest >= max(0.1, (1 - surest) / 2)
        or any(
            size(sighting) >= MUCH_MORE_RATIO * max(map(size, dismissed)) for size in (size_share, _detail)
        )
    )


def _detail(sighting: Sighting) -> float:
    """Its length in the finest marks that its picture could show."""
    return sighting.box.long_side / max(1.0, sighting.look.smallest_defect_px if sighting.look else 1.0)


def _state(seen: Sequence[Defect], claims: Sequence[Claim], reviews: Reviews) -> Any:
    """A claim is about the sightings that the inspector knew, so a defect that gains one is open again."""
    defects = {one.id: defect for defect in seen for one in defect.sightings}
    claim = next((one for one in reversed(claims) if one.claim in STATES and one.about in defects), None)
    if claim and all(
        one.id in reviews and claim.edit in reviews[one.id].edits for one in defects[claim.about].sightings
    ):
        return claim.claim
    return None


def registered(
    database: Database,
    inspections: Sequence[tuple[Inspection, Sequence[Defect]]],
    records: Records,
    refs: Mapping[Record, DefectRef],
    reviews: Reviews,
) -> Iterator[tuple[Inspection, list[Defect]]]:
    """`inspections` are all of the turbine's, oldest first."""
    states = {record: _RecordState(refs[record]) for record in records}
    for rank, (inspection, proposed) in enumerate(inspections):
        claims = claims_of(database, inspection.id)
        defects, unseen, seen = [], [], set[Record]()
        for one in proposed:
            so_far = states[record := records.of_defect[one.id]]
            if so_far.take(defect := so_far.see(one, reviews)):
                seen.add(record)
                if so_far.is_open and (state := _state([defect], claims, reviews)) in CLOSED:
                    defect = replace(defect, state=state)
                    so_far.is_open = so_far.is_confirmed = False
            defects.append(defect)
        for record, so_far in states.items():
            if so_far.is_open and record not in seen and (last := so_far.last):
                state = _state(so_far.seen, claims, reviews)
                unseen.append(Unseen(last.id, last.record, state or "not_checked", answered=bool(state)))
                if state in CLOSED:
                    so_far.is_open = so_far.is_confirmed = False

        still_open = [(one.last, one.is_confirmed) for one in states.values() if one.is_open and one.last]
        worst = max(((one.grade, bool(one.severity)) for one, _ in still_open), default=None)
        own = [one for one in defects if one.is_open]
        inspection = replace(
            inspection,
            result=result_of([is_confirmed for _, is_confirmed in still_open], inspection.shortfalls),
            worst_grade=worst[0] if worst else None,
            worst_grade_suggested=bool(worst and not worst[1]),
            rank=rank,
            is_latest=rank == len(inspections) - 1,
            side_pictures=tuple(checked(database, side, claims) for side in inspection.side_pictures),
            confirmed=sum(not one.waits for one in own),
            unreviewed=sum(one.waits for one in own),
            dismissed=sum(one.verdict == "dismissed" and not one.faint for one in defects),
            ungraded=sum(one.verdict == "confirmed" and not one.severity for one in own),
            new=sum(one.change == "new" for one in own),
            grown=sum(one.change == "grown" for one in own),
            changes_suggested=sum(one.change_suggested and one.change in ("new", "grown") for one in own),
            unseen=tuple(unseen),
        )
        yield inspection, defects
