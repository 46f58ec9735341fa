// The review's keys. One table both acts and makes the help.
import { answer } from "./checked/answers.js";
import { askForAction } from "./checked/forms.js";
import { openItem, startReview as reviewVisit, step } from "./checked/queue.js";
import { dismissSelected, selected, selectTheRest, toggleSelected } from "./checked/queue_list.js";
import { agreeToChange } from "./checked/record.js";
import { grade, setKind } from "./defect.js";
import { $, h } from "./dom.js";
import { merge, openDefect, stepPicture, tools, useTool } from "./review.js";
import { closeSheet, openSheet, sheetIsOpen } from "./sheet.js";
import { go, redo, store, undo } from "./store.js";
import { toggleWhole, zoom } from "./viewer.js";

const onDefect = (act) => (key, event) => openDefect() && act(openDefect(), key, event);

function nextKind(defect, _, { shiftKey }) {
  const kinds = Object.keys(store.words.kinds).sort();
  setKind(defect, kinds.at((kinds.indexOf(defect.kind) + (shiftKey ? -1 : 1)) % kinds.length));
}

function leave() {
  if (tools.drawing) useTool({ drawing: false });
  else go({ view: store.mode === "desk" ? "turbines" : "flight" });
}

/** The keys, how the help shows them, what they do, and the act. Only those that just look may repeat. */
const KEYS = [
  [["c"], "C", "Confirm, promote a faint mark, or keep an earlier defect open", answer],
  [["d"], "D", "Dismiss; the selection with Shift", (key, { shiftKey }) => (shiftKey && selected.size ? dismissSelected() : answer(key))],
  [["p", "g"], "P, G", "An earlier defect is repaired, or no longer seen", answer],
  [["s"], "S", "Sign this side off", answer],
  [[..."12345"], "1 to 5", "Grade it", onDefect((defect, key) => grade(defect, Number(key)))],
  [["0"], "0", "Take the grade away", onDefect((defect) => grade(defect, null))],
  [["k"], "K", "Change the kind; backwards with Shift", onDefect(nextKind)],
  [["n"], "N", "Write a note; Enter saves it", onDefect(() => $("#panel textarea").focus())],
  [["a"], "A", "Write the recommended action", () => openItem()?.defect && askForAction(openItem().defect)],
  [["y"], "Y", "Agree to the suggested change", onDefect(agreeToChange)],
  [["z"], "Z", "Undo; redo with Shift", (_, { shiftKey }) => (shiftKey ? redo() : undo())],
  [["arrowup", "arrowdown"], "↑ ↓", "The entry before or after", (key) => step(key === "arrowup" ? -1 : 1), true],
  [["arrowleft", "arrowright"], "← →", "Its other sightings, or the inspection's pictures", (key) => stepPicture(key === "arrowleft" ? -1 : 1), true],
  [["r"], "R", "The next turbine to review", () => store.content.following && reviewVisit(store.content.following)],
  [["f"], "F", "The whole picture, and back", toggleWhole],
  [["+", "=", "-"], "+ −", "Zoom", (key) => zoom(key === "-" ? 1 / 1.6 : 1.6), true],
  [["h"], "H", "Hide the boxes, and back", () => useTool({ marks: !tools.marks })],
  [["b"], "B", "Draw a box round a missed defect", () => useTool({ drawing: !tools.drawing })],
  [["x"], "X", "Select the defect; with Shift, all that wait from here down", onDefect(({ id }, _, { shiftKey }) => (shiftKey ? selectTheRest() : toggleSelected(id)))],
  [["m"], "M", "Merge the selected defects, or one with the open one", merge],
  [["escape"], "Esc", "Leave the review", leave],
  [["?"], "?", "Show these keys", () => showKeys()],
];

export function showKeys() {
  openSheet("Keys", h("dl.keys", null, KEYS.map(([, shown, does]) => [h("dt", null, h("kbd", null, shown)), h("dd", null, does)])));
}

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (sheetIsOpen()) return key === "escape" && closeSheet();
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  const isChord = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
  if (isTyping || isChord || !(store.place.view === "review" || key === "z")) return;
  const [, , , act, mayRepeat] = KEYS.find(([keys]) => keys.includes(key)) ?? [];
  if (!act) return;
  event.preventDefault();
  if (mayRepeat || !event.repeat) act(key, event);
});
