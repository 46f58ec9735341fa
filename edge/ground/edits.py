"""What the page may change in the logbook. Each request's fields are its Editor method's arguments."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from inspect import signature
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from edge.imaging.box import Box
from edge.logbook.editing import Editor
from edge.logbook.entries import Change, Component, EarlierState, HubSide, Verdict
from edge.vision.finding import FindingKind

KINDS = (*(kind.value for kind in FindingKind), "other")

Name = Annotated[str, Meta(max_length=80)]
Kind = Annotated[str, Meta(pattern=rf"^({'|'.join(KINDS)})\Z")]
Note = Annotated[str, Meta(max_length=10_000)]
Place = Annotated[str, Meta(max_length=200)]
Action = Annotated[str, Meta(max_length=1000)]
Ids = Annotated[list[str], Meta(min_length=1)]


def _takes(method: Callable[..., Any], **fields: Any) -> tuple[Callable[..., Any], type[msgspec.Struct]]:
    """A request may leave out what the method has a default for."""
    defaults = {
        name: one.default
        for name, one in signature(method).parameters.items()
        if one.default is not one.empty
    }
    layout: list[Any] = [(name, of, defaults.get(name, msgspec.NODEFAULT)) for name, of in fields.items()]
    return method, msgspec.defstruct(method.__name__, layout, forbid_unknown_fields=True, kw_only=True)


EDITS = {
    "verdict": _takes(Editor.set_verdict, defect_id=str, verdict=Verdict),
    "verdicts": _takes(Editor.set_verdicts, defect_ids=Ids, verdict=Verdict),
    "note": _takes(Editor.set_note, defect_id=str, note=Note, revision=str),
    "kind": _takes(Editor.set_kind, defect_id=str, kind=Kind),
    "grade": _takes(Editor.set_severity, defect_id=str, severity=int | None),
    "action": _takes(Editor.set_action, defect_id=str, action=Action),
    "place": _takes(Editor.set_place, defect_id=str, component=Component, place=Place),
    "change": _takes(Editor.set_change, defect_id=str, change=Change),
    "state": _takes(Editor.set_state, defect_id=str, inspection_id=str, state=EarlierState),
    "match": _takes(Editor.match, defect_id=str, earlier_id=str | None),
    "draw": _takes(
        Editor.draw_defect,
        picture_id=str,
        box=Box,
        kind=Kind,
        component=Component,
        place=Place,
        earlier_id=str | None,
    ),
    "merge": _takes(Editor.merge_defects, defect_ids=Ids),
    "split": _takes(Editor.split_defect, sighting_ids=Ids),
    "move-defects": _takes(Editor.move_defects, defect_ids=Ids, into=str | None, name=Name),
    "move-pictures": _takes(Editor.move_pictures, picture_ids=Ids, into=str | None, name=Name),
    "tick": _takes(Editor.tick_side, inspection_id=str, side=HubSide, seen=bool),
    "check-side": _takes(Editor.check_side, inspection_id=str, side=HubSide, picture_id=str, checked=bool),
    "one-hub": _takes(Editor.confirm_one_hub, inspection_id=str),
    "set-aside": _takes(Editor.set_aside, input_id=str),
    "rename": _takes(Editor.rename, inspection_id=str, name=Name, may_merge=bool),
    "date": _takes(Editor.set_date, inspection_id=str, utc_s=float),
    "split-inspection": _takes(Editor.split_inspection, inspection_id=str, picture_id=str),
    "merge-visits": _takes(Editor.merge_inspections, inspection_id=str, into=str),
    "delete-visit": _takes(Editor.delete_inspection, inspection_id=str),
    "undo": _takes(Editor.undo, edit_id=str),
    "redo": _takes(Editor.redo, edit_id=str),
}


def apply_edit(editor: Editor, name: str, body: bytes, edit_id: str | None) -> dict[str, Any]:
    """Gives the request's fields, and the edit's `id` and `words`. A known `edit_id` changes nothing."""
    method, layout = EDITS[name]
    fields = msgspec.structs.asdict(msgspec.json.decode(body, type=layout))
    with editor.once(edit_id) if edit_id else nullcontext():
        edit = method(editor, **fields)
    return fields | {"id": edit.id, "words": edit.words}
