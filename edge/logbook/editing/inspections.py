"""An inspector's edits of inspections: which turbine, which job, and the sign-off."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from edge.errors import HubwatchError
from edge.logbook.assessing.contents import sighting_subject, stretches_of
from edge.logbook.editing.log import EditLog, Span, gone, makes_edit
from edge.logbook.entries import (
    HubSide,
    Inspection,
)
from edge.logbook.locating.farm import turbine_id
from edge.logbook.locating.jobs import SAME_JOB_S
from edge.logbook.locating.namings import add_naming
from edge.logbook.locating.time_zones import EARLIEST_UTC_S
from edge.logbook.storing.schema import (
    CLAIMS,
    EVER_S,
    INPUTS,
    INSPECTIONS,
    MOVES,
    Claim,
    Reassignment,
)
from edge.vision.sides import SIDES


class WouldMerge(HubwatchError):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(
            f"{inspection.name} has an inspection in the same job, and the two would become one."
        )
        self.inspection = inspection


def _side(side: HubSide) -> HubSide:
    if side not in SIDES:
        raise HubwatchError(f"The sides are {', '.join(SIDES)}.")
    return side


class InspectionEdits(EditLog):
    @makes_edit
    def start_inspection(self, name: str, start: float | Mapping[str, float]) -> str:
        """For `Logbook.start_inspection` and `start_inspection_at`."""
        add_naming(self._store, self._edit.id, name, start)
        return f"Started inspecting {name}" if name else "Ended an inspection"

    @makes_edit
    def check_side(self, inspection_id: str, side: HubSide, picture_id: str, checked: bool = True) -> str:
        """The inspector has looked at this picture of the side."""
        inspection, picture = self._inspection(inspection_id), self._picture(picture_id)
        spans = (one[1:] for one in self._spans(inspection.id) if one[0] == picture.input)
        if not any(from_s <= picture.at_s < to_s for from_s, to_s in spans):
            raise HubwatchError("That picture is no longer in this inspection. Reload the page.")
        claim = Claim(
            self._edit.id, picture.input, picture.at_s, f"checked {_side(side)}", checked, picture.id
        )
        CLAIMS.put(self._database, claim)
        self._only_reviewed(inspection.turbine)
        return "Checked a side" if checked else "Took a side's check back"

    @makes_edit
    def tick_side(self, inspection_id: str, side: HubSide, seen: bool = True) -> str:
        self._claim(inspection_id, _side(side), seen)
        return "Ticked a side" if seen else "Unticked a side"

    @makes_edit
    def confirm_one_hub(self, inspection_id: str, is_one: bool = True) -> str:
        """Answers the shortfall "other_hub"."""
        self._claim(inspection_id, "one_hub", is_one)
        return "Said whether it was one hub"

    @makes_edit
    def set_aside(self, input_id: str) -> str:
        """Says that an unfinished file, which a Shortfall names, shows nothing that is needed."""
        source = INPUTS.get(self._database, input_id)
        if not source or source.complete or source.kind == "flight":
            raise gone("unfinished file")
        CLAIMS.put(self._database, Claim(self._edit.id, input_id, 0.0, "set_aside", True))
        return "Set a file aside"

    @makes_edit
    def rename(self, inspection_id: str, name: str, may_merge: bool = False) -> str:
        """Gives the inspection to the turbine of that name, which may be new."""
        if not may_merge and (other := self._would_merge(inspection_id, name)):
            raise WouldMerge(other)
        self._reassign(self._spans(inspection_id), "rename", name=name)
        return f"Named a turbine {name}"

    def _would_merge(self, inspection_id: str, name: str) -> Inspection | None:
        """The inspection that this one would become one with, under that name."""
        own = self._inspection(inspection_id)
        others = INSPECTIONS.select(self._database, "WHERE turbine = ? AND id != ?", turbine_id(name), own.id)
        if own.turbine == turbine_id(name):
            return None
        return next((one for one in others if self._is_one_job(own, one)), None)

    def _is_one_job(self, one: Inspection, other: Inspection) -> bool:
        """What has no date may join anything of its folder."""
        first, second = (stretches_of(self._database, each.id) for each in (one, other))
        if one.started_utc_s is None or other.started_utc_s is None:
            return not {each.folder for each in first}.isdisjoint(each.folder for each in second)
        moments_s: list[list[float]] = [
            [each.started_utc_s or 0.0, *filter(None, (stretch.utc_s for stretch in stretches))]
            for each, stretches in ((one, first), (other, second))
        ]
        return max(map(min, moments_s)) - min(map(max, moments_s)) <= SAME_JOB_S

    @makes_edit
    def merge_inspections(self, inspection_id: str, into: str) -> str:
        if self._inspection(inspection_id).id == self._inspection(into).id:
            raise HubwatchError("Choose another inspection to merge this one into.")
        self._reassign(self._spans(inspection_id), "merge", into=into)
        return "Merged inspections"

    @makes_edit
    def split_inspection(self, inspection_id: str, picture_id: str) -> str:
        """This picture, and all of the job that follows it, become another inspection."""
        spans, (subject, from_s, _) = self._spans(inspection_id), self._picture_span(picture_id)
        spans = [one for one in spans if not one[0].startswith("visit-")]
        at = next((at for at, one in enumerate(spans) if one[0] == subject and from_s < one[2]), None)
        if at is None or (at == 0 and from_s <= spans[0][1]):
            raise HubwatchError("Choose one of this inspection's pictures after the first to split it at.")
        self._put_moves([(subject, max(from_s, spans[at][1]), spans[at][2])], "split")
        return "Split an inspection"

    @makes_edit
    def set_date(self, inspection_id: str, utc_s: float) -> str:
        if not EARLIEST_UTC_S < utc_s < 1e11:
            raise HubwatchError("That is no date of an inspection. Check its year.")
        self._put_moves(self._spans(inspection_id), "date", utc_s=utc_s)
        return "Set an inspection's date"

    @makes_edit
    def delete_inspection(self, inspection_id: str) -> str:
        """Hides it with all that it holds so far. `undo` restores it."""
        inspection = self._inspection(inspection_id)
        self._put_moves(
            self._spans(inspection.id), "delete", name=inspection.name, utc_s=inspection.started_utc_s
        )
        return "Deleted an inspection"

    @makes_edit
    def move_pictures(self, picture_ids: Sequence[str], *, into: str | None = None, name: str = "") -> str:
        """Into an inspection, or to a named turbine. A frame takes the time up to the next picture."""
        self._reassign([self._picture_span(one) for one in picture_ids], "move", into, name)
        return "Moved pictures"

    @makes_edit
    def move_defects(self, defect_ids: Sequence[str], *, into: str | None = None, name: str = "") -> str:
        """Into an inspection, or to the turbine of that name. Their pictures stay."""
        sightings = [one for defect_id in defect_ids for one in self._defect(defect_id).sightings]
        self._reassign([(sighting_subject(one.id), -EVER_S, EVER_S) for one in sightings], "move", into, name)
        return "Moved defects"

    def _picture_span(self, picture_id: str) -> Span:
        picture = self._picture(picture_id)
        query = "SELECT min(at_s), min(CASE WHEN at_s > ?2 THEN at_s END) FROM pictures WHERE input = ?1"
        first_s, next_s = self._database.execute(query, [picture.input, picture.at_s]).fetchone()
        source = INPUTS.get(self._database, picture.input)
        if source and source.kind == "flight":
            return picture.input, picture.at_s, min(next_s or EVER_S, picture.at_s + 10, source.last_s + 0.01)
        return picture.input, -EVER_S if picture.at_s == first_s else picture.at_s, next_s or EVER_S

    def _reassign(self, spans: Sequence[Span], how: str, into: str | None = None, name: str = "") -> None:
        name = " ".join(name.split())
        if bool(into) == bool(name):
            raise HubwatchError("Give a turbine's name, or choose an inspection.")
        beside, beside_s = self._anchor(into) if into else (None, 0.0)
        self._put_moves(spans, how, name=name, beside=beside, beside_s=beside_s)

    def _put_moves(self, spans: Sequence[Span], how: Any, **fields: Any) -> None:
        for span in spans:
            MOVES.put(self._database, Reassignment(self._edit.id, *span, how, **fields))
