// A note is a draft, kept in the browser, until the station has it. It never replaces words that its writer has not seen.
import { h } from "./dom.js";
import { inTurn, post, read, reason, redraw, remember, store } from "./store.js";

const PAUSE_MS = 3000;
/** By defect: the `note`, the `revision` that it was begun from, and any `problem` or other screen's `theirs`. */
const drafts = new Map(JSON.parse(localStorage.drafts ?? "[]"));
let lastActAt = 0;

export const notesWaiting = () => [...drafts.values()].filter(({ problem }) => problem).length;

function keep() {
  localStorage.drafts = JSON.stringify([...drafts]);
  redraw();
}

function save(id) {
  return inTurn(async () => {
    const draft = drafts.get(id);
    if (!draft || draft.theirs) return;
    const { note, revision } = draft;
    try {
      const edit = await post("note", { defect_id: id, note, revision });
      remember(edit, draft.place);
      Object.assign(draft, { revision: edit.revision, problem: null });
      await read().catch(() => {});
      if (draft.note === note) drafts.delete(id);
    } catch (error) {
      if (error.status === 412) draft.theirs = JSON.parse(error.message);
      else draft.problem = reason(error);
    }
    keep();
  });
}

/** Called whenever the station answers: for notes that failed, and those left with the cursor in them. */
export function saveNotes() {
  if (performance.now() - lastActAt < PAUSE_MS) return;
  lastActAt = performance.now();
  for (const id of drafts.keys()) save(id);
}

export function noteField(defect) {
  const draft = drafts.get(defect.id);
  const oninput = ({ target }) => {
    const begun = drafts.get(defect.id)
      ?? { revision: defect.note_revision, name: defect.ref, place: { ...store.place } };
    drafts.set(defect.id, Object.assign(begun, { note: target.value }));
    lastActAt = performance.now();
    keep();
  };
  const onkeydown = (event) => {
    if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey || event.isComposing)) return;
    event.preventDefault();
    event.target.blur();
  };
  return h("div.note", { key: defect.id, "data-saved": draft ? "no" : "yes" },
    h("textarea", {
      "aria-label": "Note", placeholder: "Note", maxlength: 10000, rows: 1, value: draft?.note ?? defect.note,
      oninput, onkeydown, onblur: () => save(defect.id),
    }),
    draft && h("small", null, "Not saved yet"));
}

/** For the top of the page, since the writer may have moved on. */
export function noteProblems() {
  return [...drafts].filter(([, draft]) => draft.problem || draft.theirs).map(([id, draft]) => {
    const { name, note, theirs, problem } = draft;
    const discard = () => {
      drafts.delete(id);
      keep();
    };
    const settle = (settled) => () => {
      Object.assign(draft, { note: settled, revision: theirs.revision, theirs: null });
      save(id);
    };
    return h("div.message", { key: id, role: "alert" }, theirs
      ? [
        h("p", null, `${name}: another screen wrote “${theirs.note}”. Your note “${note}” is not saved.`),
        h("button", { onclick: settle(`${theirs.note}\n${note}`.trim()) }, "Keep both"),
        h("button", { onclick: settle(note) }, "Keep mine"),
        h("button", { onclick: discard }, "Keep theirs"),
      ]
      : [
        h("p", null, `${name}: your note “${note}” is not saved yet, and will be sent again. ${problem}`),
        h("button", { onclick: discard }, "Discard"),
      ]);
  });
}
