// What the page knows, and all that it asks of the station. Whoever changes `store` calls redraw().
import { sendEdit, showWaitingEdits } from "./checked/outbox.js";

const PATIENCE_MS = 20000;
const COMMANDS = ["visit", "replay"];

export const store = {
  mode: null,
  /** The view on show, and in a review its `visit` and the `defect` or `picture` that is open. */
  place: {},
  content: null,
  tally: { to_review: 0, reviewed: 0 },
  words: null,
  refusal: "",
  /** Edits made on this screen, and those undone since, each with the place where it was made. */
  done: JSON.parse(sessionStorage.done ?? "[]"),
  undone: [],
  lastEdit: "",
};

const listeners = [];
export const onRedraw = (listener) => listeners.push(listener);
export const redraw = () => listeners.forEach((listener) => listener());

export const address = (name, query) => `${name}?${new URLSearchParams(query)}`;

export async function ask(url, options = {}) {
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });
  if (response.ok) return response.json();
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

export const post = (action, fields) => ask(action, { method: "POST", body: JSON.stringify(fields) });
export const reason = (error) => (error.status ? error.message : "The ground station does not answer.");

/** Edits and reads take turns, so that they land in the order made and no older answer covers a newer one. */
let turn = Promise.resolve();
export function inTurn(job) {
  const result = turn.then(job);
  turn = result.catch(() => {});
  return result;
}

export async function read(place = store.place) {
  const isMove = place !== store.place;
  const { view, visit = "", defect = "" } = place;
  const { content, ...shared } = await ask(address(view, { visit, defect }));
  if (!content) return read({ view: "turbines" });
  Object.assign(store, shared, { received: content }, isMove && { place });
  showWaitingEdits();
  if (store.refusal.startsWith("Not opened")) store.refusal = "";
  if (view === "review") store.place.visit = content.id;
  show({}, isMove);
}

/** Changes what is open within the view on show. */
export function show(change, isMove = false) {
  Object.assign(store.place, change);
  const hash = `#${new URLSearchParams(Object.entries(store.place).filter(([, value]) => value))}`;
  if (hash !== location.hash) history[isMove && location.hash ? "pushState" : "replaceState"](null, "", hash);
  redraw();
}

function refuse(words, error) {
  store.refusal = `${words} ${reason(error)}`;
  redraw();
}

export const go = (place) => inTurn(() => read({ ...place })).catch((error) => refuse("Not opened.", error));

/** Gives the station's answer, or null if it refused. */
export function send(action, fields) {
  if (!COMMANDS.includes(action)) return sendEdit(action, fields);
  return inTurn(async () => {
    let edit;
    try {
      edit = await post(action, fields);
    } catch (error) {
      refuse("Not saved.", error);
      return null;
    }
    store.refusal = "";
    if (edit.id) remember(edit, { ...store.place });
    await read().catch(redraw);
    return edit;
  });
}

export function remember({ id, words }, place) {
  store.done = [...store.done.slice(-200), { id, words, place }];
  store.undone = [];
  store.lastEdit = words;
  sessionStorage.done = JSON.stringify(store.done);
}

async function turnEdit(action, from, to, words) {
  const edit = store[from].pop();
  if (!edit) return;
  store[to].push(edit);
  store.lastEdit = `${words}: ${edit.words.toLowerCase()}`;
  sessionStorage.done = JSON.stringify(store.done);
  if (await sendEdit(action, { edit_id: edit.id })) go(edit.place);
  else if (edit.place.visit === store.place.visit) show(edit.place);
}

export const undo = () => turnEdit("undo", "done", "undone", "Undone");
export const redo = () => turnEdit("redo", "undone", "done", "Redone");
