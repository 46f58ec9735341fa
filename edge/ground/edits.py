"""What the page may change in the logbook. Each request's fields are its Editor method's arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from edge.imaging.box import Box
from edge.logbook.editing import Editor
from edge.logbook.entries import HubSide, Verdict
from edge.vision.finding import FindingKind

KINDS = (*(kind.value for kind in FindingKind), "other")

Name = Annotated[str, Meta(max_length=80)]
Kind = Annotated[str, Meta(pattern=rf"^({'|'.join(KINDS)})\Z")]
Note = Annotated[str, Meta(max_length=10_000)]
Ids = Annotated[list[str], Meta(min_length=1)]


def _takes(method: Callable[..., Any], **fields: Any) -> tuple[Callable[..., Any], type[msgspec.Struct]]:
    return method, msgspec.defstruct(method.__name__, fields.items(), forbid_unknown_fields=True)


EDITS = {
    "verdict": _takes(Editor.set_verdict, defect_id=str, verdict=Verdict),
    "note": _takes(Editor.set_note, defect_id=str, note=Note, revision=str),
    "kind": _takes(Editor.set_kind, defect_id=str, kind=Kind),
    "grade": _takes(Editor.set_severity, defect_id=str, severity=int | None),
    "match": _takes(Editor.match, defect_id=str, earlier_id=str | None),
    "draw": _takes(Editor.draw_defect, picture_id=str, box=Box, kind=Kind),
    "merge": _takes(Editor.merge_defects, defect_ids=Ids),
    "split": _takes(Editor.split_defect, sighting_ids=Ids),
    "move-defects": _takes(Editor.move_defects, defect_ids=Ids, into=str | None, name=Name),
    "move-pictures": _takes(Editor.move_pictures, picture_ids=Ids, into=str | None, name=Name),
    "tick": _takes(Editor.tick_side, inspection_id=str, side=HubSide, seen=bool),
    "one-hub": _takes(Editor.confirm_one_hub, inspection_id=str),
    "set-aside": _takes(Editor.set_aside, input_id=str),
    "rename": _takes(Editor.rename, inspection_id=str, name=Name),
    "merge-visits": _takes(Editor.merge_inspections, inspection_id=str, into=str),
    "delete-visit": _takes(Editor.delete_inspection, inspection_id=str),
    "undo": _takes(Editor.undo, edit_id=str),
    "redo": _takes(Editor.redo, edit_id=str),
}


def apply_edit(editor: Editor, name: str, body: bytes) -> dict[str, Any]:
    """Gives the request's fields, and the edit's `id` and `words`."""
    method, layout = EDITS[name]
    fields = msgspec.structs.asdict(msgspec.json.decode(body, type=layout))
    edit = method(editor, **fields)
    return fields | {"id": edit.id, "words": edit.words}
