// A view as it will be once the station has the waiting edits, so that a review can go on without it.
// What only the logbook can work out, such as a result or a merge, changes when they arrive.
import { store } from "../store.js";

/**
 * @param {View} received
 * @param {StoredEdit[]} edits
 */
export function withEdits(received, edits) {
  if (!edits.length) return received;
  const view = structuredClone(received);
  const undone = new Set();
  for (const edit of edits) {
    if (edit.action === "undo") undone.add(edit.fields.edit_id);
    if (edit.action === "redo") undone.delete(edit.fields.edit_id);
  }
  for (const edit of edits) if (!undone.has(edit.id)) apply(view, edit);
  return view;
}

/** @param {View} view @param {StoredEdit} edit */
function apply(view, { action, fields }) {
  const review = "defects" in view ? view : null;
  const defects = review ? [...review.defects, ...review.faint] : "current" in view ? view.visits.flatMap(({ findings }) => findings) : [];
  /** @param {string} id @param {Partial<PageDefect>} change */
  const set = (id, change) => Object.assign(defects.find((one) => one.id === id) ?? {}, change);
  if (action === "verdict" || action === "verdicts") {
    const ids = action === "verdict" ? [fields.defect_id] : fields.defect_ids;
    for (const id of ids) set(id, { verdict: fields.verdict, waits: fields.verdict === "unreviewed" });
  }
  if (action === "grade") set(fields.defect_id, { severity: fields.severity, lapsed_severity: null });
  if (action === "kind") set(fields.defect_id, { kind: fields.kind, name: store.words.kinds[fields.kind] });
  if (action === "action") set(fields.defect_id, { action: fields.action });
  if (action === "change") set(fields.defect_id, { change: fields.change, change_suggested: false });
  if (!review || !("inspection_id" in fields) || fields.inspection_id !== review.id) return;
  if (action === "state") {
    Object.assign(review.earlier.find(({ defect }) => defect.id === fields.defect_id) ?? {}, { state: fields.state, answered: true });
  }
  if (action === "check-side") Object.assign(review.sides.find(({ side }) => side === fields.side) ?? {}, { checked: fields.checked });
}
