"""The one rule for an inspection's result. Green is earned: whatever is missing is named."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from edge.logbook.assessing.contents import InspectionContents
from edge.logbook.assessing.coverage import coverage_of
from edge.logbook.entries import InspectionResult, Requirements, Shortfall, SideCoverage
from edge.logbook.locating.gaps import unfinished_words
from edge.logbook.locating.timeline import NO_VIDEO, NOT_RECORDED, PART, WHOLE
from edge.logbook.storing.schema import Input
from edge.logbook.wording import in_words, remedy

UNDELIVERED = (
    "The aircraft raised findings at about this time that are missing here. "
    "Reconnect it to the ground station, or add its own record."
)
UNHEARD_END = (
    "The aircraft was last heard at this turbine, so it may hold findings that are missing here. "
    "End the inspection while the link is up, or add the aircraft's own record."
)
OTHER_HUB = (
    "The hub was lost from view, and nothing shows that the one seen next was the same. "
    "Confirm that it was, or fly the turbine again."
)
STRAYED = (
    "Findings on the hub that was looked at here are listed under another inspection. "
    "Move them here or merge the inspections, or fly the turbine again."
)
FILES_NAMED = 5


def result_of(confirmed: Sequence[bool], shortfalls: Sequence[Shortfall]) -> InspectionResult:
    """`confirmed` tells of each open defect, from this inspection or an earlier one."""
    causes = {shortfall.cause for shortfall in shortfalls}
    if confirmed:
        return "findings_confirmed" if any(confirmed) else "findings_to_review"
    if "findings" in causes:
        return "findings_missing"
    if "view" in causes:
        return "could_not_inspect"
    return "partly_inspected" if causes else "nothing_found"


def shortfalls_of(
    contents: InspectionContents,
    coverage: Sequence[SideCoverage],
    requirements: Requirements,
    unfinished: Sequence[Input],
) -> Iterator[Shortfall]:
    if contents.has_undelivered:
        yield Shortfall("findings", UNDELIVERED)
    files = [file for file in unfinished if _may_show(file, contents)]
    for file in files[:FILES_NAMED]:
        yield Shortfall("input", unfinished_words(file), file.id)
    if len(files) > FILES_NAMED:
        yield Shortfall("input", f"Nor were {len(files) - FILES_NAMED} more files.")
    if contents.has_unheard_end:
        yield Shortfall("unheard_end", UNHEARD_END)

    if contents.has_strayed and not _is_complete(coverage):
        yield Shortfall("strayed", STRAYED)
    elif not any(look.conclusive for look in contents.looks):
        yield Shortfall("view", _why_not_inspected(contents))
    elif not _is_complete(coverage):
        yield from (
            Shortfall("side", f"{side.advice}.") for side in coverage if side.required and not side.done
        )
    elif contents.has_unlooked_hub or not all(
        _is_complete(coverage_of(looks, contents.claims, requirements, contents.hub_diameter_m))
        for looks in contents.looks_by_hub.values()
    ):
        yield Shortfall("other_hub", OTHER_HUB)


def _is_complete(coverage: Sequence[SideCoverage]) -> bool:
    return all(side.done for side in coverage if side.required)


def _may_show(file: Input, contents: InspectionContents) -> bool:
    """A file with no position may be of its neighbours' turbine, and a video of any that has no position."""
    is_near = not contents.inputs.keys().isdisjoint([file.id, *file.neighbours])
    return is_near or bool(
        file.kind == "video" and file.neighbours and file.folder in contents.unplaced_folders
    )


def _why_not_inspected(contents: InspectionContents) -> str:
    amounts = [(amount, name) for outcomes in contents.amounts.values() for name, amount in outcomes.items()]
    if not amounts:
        return "Nothing of this turbine was recorded or could be read."
    # The approach has no hub in it either, so any other reason says more.
    _, _, name = max(
        (name not in ("no_hub", NO_VIDEO, NOT_RECORDED, "thermal"), amount, name) for amount, name in amounts
    )
    if name in (WHOLE, PART):
        return (
            "The hub was not in view long enough to be inspected. Fly it again, and hold still on each side."
        )
    return f"{in_words(name)}. {remedy(name) or 'Mend that'}, and fly it again."
