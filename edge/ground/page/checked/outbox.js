// Every edit is stored in the browser first, and stays there until the station has it.
// It carries its own id, so the station acts once however often it is sent, and from however many tabs.
import { h } from "../dom.js";
import { notesWaiting } from "../notes.js";
import { count } from "../parts.js";
import { address, inTurn, post, read, reason, redraw, remember, store } from "../store.js";
import { withEdits } from "./unsaved.js";

const PREFIX = "edit ";
/** An edit normally takes less, and the page should not twitch at each. */
const QUIET_MS = 1000;
const REFUSED = [400, 404, 409, 413, 500];
const WOULD_MERGE = 428;

/** @type {Map<string, (answer: { id: string } | null) => void>} */
const listeners = new Map();
let isSending = false;
let obstacle = "";

/** @returns {StoredEdit[]} oldest first */
const stored = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))
  .map((key) => JSON.parse(localStorage[key])).sort((one, other) => one.madeAt - other.madeAt);
const keep = (/** @type {StoredEdit} */ edit) => localStorage.setItem(PREFIX + edit.id, JSON.stringify(edit));
const drop = (/** @type {StoredEdit} */ edit) => localStorage.removeItem(PREFIX + edit.id);
/** One address can serve another farm's logbook tomorrow. */
const isOurs = (/** @type {StoredEdit} */ edit) => edit.logbook.id === store.logbook?.id;
const waiting = () => stored().filter((edit) => isOurs(edit) && !edit.refusal);

export function showWaitingEdits() {
  store.content = withEdits(store.received, waiting());
}

/**
 * Gives the station's answer, or null if the edit was refused or has to wait.
 * @template {keyof Requests} Action
 * @param {Action} action
 * @param {Requests[Action]} fields
 * @returns {Promise<{ id: string } | null>}
 */
export function sendEdit(action, fields) {
  const id = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16).padStart(8, "0")).join("");
  const madeAt = Math.max(Date.now(), (stored().at(-1)?.madeAt ?? 0) + 1);
  keep(/** @type {StoredEdit} */ ({ id, action, fields, madeAt, logbook: store.logbook, about: subjectOf(fields) }));
  if (action !== "undo" && action !== "redo") remember({ id, words: "Made a change" }, { ...store.place });
  showWaitingEdits();
  redraw();
  setTimeout(redraw, QUIET_MS + 50);
  return new Promise((resolve) => {
    listeners.set(id, resolve);
    sendWaitingEdits();
  });
}

/** @param {object} fields */
function subjectOf(fields) {
  const view = store.content;
  if (!("defects" in view)) return "";
  const defects = [...view.defects, ...view.faint, ...view.earlier.map(({ defect }) => defect)];
  return defects.find(({ id }) => "defect_id" in fields && id === fields.defect_id)?.ref ?? view.name;
}

/** Called whenever the station answers. */
export async function sendWaitingEdits() {
  if (isSending || !waiting().length) return;
  isSending = true;
  try {
    for (let [edit] = waiting(); edit; [edit] = waiting()) await inTurn(() => deliver(edit));
    obstacle = "";
  } catch (error) {
    obstacle = reason(error);
    for (const id of listeners.keys()) answer(id, null);
  }
  isSending = false;
  redraw();
}

/** @param {StoredEdit} edit */
async function deliver(edit) {
  let saved = null;
  try {
    saved = await post(address(edit.action, { edit: edit.id, logbook: edit.logbook.id }), edit.fields);
  } catch (error) {
    const { status, message } = /** @type {Error & { status: number }} */ (error);
    if (!REFUSED.includes(status) && status !== WOULD_MERGE) throw error;
    keep({ ...edit, refusal: { status, message } });
  }
  const done = store.done.find(({ id }) => id === edit.id);
  if (done && saved) store.lastEdit = done.words = saved.words;
  else if (done) store.done.splice(store.done.indexOf(done), 1);
  // It stays on show as a waiting edit until a view that holds it has come.
  await read();
  if (saved) stored().filter((one) => one.id === edit.id || (one.refusal && isRetry(edit, one))).forEach(drop);
  answer(edit.id, saved);
}

/** @param {StoredEdit} edit @param {StoredEdit} before */
const isRetry = (edit, before) => edit.action === before.action && targetOf(edit) === targetOf(before);
const targetOf = (/** @type {StoredEdit} */ { fields }) => ("defect_id" in fields ? fields.defect_id : JSON.stringify(fields));

/** @param {string} id @param {{ id: string } | null} saved */
function answer(id, saved) {
  listeners.get(id)?.(saved);
  listeners.delete(id);
}

export function outboxMessages() {
  const edits = waiting();
  const isLate = edits.some(({ madeAt }) => obstacle || Date.now() - madeAt > QUIET_MS);
  const number = (isLate ? edits.length : 0) + notesWaiting();
  const others = store.logbook ? stored().filter((edit) => !isOurs(edit)) : [];
  return [
    number > 0 && h("div.message#waiting", { role: "status" },
      h("p", null, `${count(number, "change")} waiting in this browser, to be saved when the station answers. ${isLate ? obstacle : ""}`)),
    others.length > 0 && h("div.message#elsewhere", null,
      h("p", null, `${count(others.length, "change")} waiting for the logbook in ${others[0].logbook.folder}. Start edge ground on that one.`),
      h("button", { onclick: () => confirm("Discard them for good?") && discard(...others) }, "Discard")),
    stored().filter(isOurs).map(refusalMessage),
  ];
}

/** @param {StoredEdit[]} edits */
function discard(...edits) {
  edits.forEach(drop);
  redraw();
}

/** @param {StoredEdit} edit */
function refusalMessage(edit) {
  if (!edit.refusal) return null;
  const isQuestion = edit.refusal.status === WOULD_MERGE;
  const onclick = () => {
    drop(edit);
    sendEdit(edit.action, { ...edit.fields, ...(isQuestion && { may_merge: true }) });
  };
  return h("div.message.refused", { key: edit.id, role: "alert" },
    h("p", null, !isQuestion && `Not saved: a change${edit.about && ` to ${edit.about}`}. `, edit.refusal.message),
    h("button", { onclick }, isQuestion ? "Merge them" : "Try again"),
    h("button", { onclick: () => discard(edit) }, isQuestion ? "Cancel" : "Discard"));
}

addEventListener("storage", () => redraw());
