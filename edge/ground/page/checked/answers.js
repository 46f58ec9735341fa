// The answer that each kind of item asks for, as a button and as a key.
import { $, h } from "../dom.js";
import { count } from "../parts.js";
import { send, store } from "../store.js";
import { allItems, moveOn, openItem, positionIn, queue, review, startReview, step } from "./queue.js";

/** @typedef {{ key: string, words: string, value: string, isGiven: boolean, give: () => Promise<object | null> | null }} Answer */

/** @param {Item} item @returns {Answer[]} */
function answersTo({ defect, earlier, side }) {
  const inspection_id = review().id;
  if (side) {
    const picture_id = side.picture ?? store.place.picture ?? review().best_picture ?? "";
    const fields = { inspection_id, side: side.side, picture_id, checked: !side.checked };
    // Its own key, so that a run of verdicts cannot sign a side unseen.
    return [{
      key: "s", words: side.checked ? "Signed off" : "Sign off", value: "checked", isGiven: side.checked,
      give: () => (isPictureShown() ? send("check-side", fields) : null),
    }];
  }
  if (!defect) return [];
  if (earlier) {
    /** @type {(key: string, words: string, state: PageEarlierDefect["state"]) => Answer} */
    const say = (key, words, state) => ({
      key, words, value: state, isGiven: earlier.answered && earlier.state === state,
      give: () => send("state", { defect_id: defect.id, inspection_id, state }),
    });
    return [say("p", "Repaired", "repaired"), say("g", "No longer seen", "no_longer_seen"), say("c", "Still open", "not_checked")];
  }
  /** @type {(key: string, words: string, verdict: PageDefect["verdict"]) => Answer} */
  const decide = (key, words, verdict) => ({
    key, words, value: verdict, isGiven: defect.verdict === verdict, give: () => send("verdict", { defect_id: defect.id, verdict }),
  });
  return [decide("d", "Dismiss", "dismissed"), decide("c", defect.faint ? "Promote" : "Confirm", "confirmed")];
}

const isPictureShown = () => [...$("#layers").querySelectorAll("img")].some((image) => image.complete && image.naturalWidth);

/** Changing an answer stays on the item. @param {string} key */
export function answer(key) {
  const item = openItem();
  const chosen = item && answersTo(item).find((one) => one.key === key);
  const saved = chosen?.give();
  if (saved && (item?.waits || (chosen?.isGiven && !item?.side))) moveOn(saved);
}

export function answerButtons() {
  const item = openItem();
  if (!item) return onwards();
  const items = queue();
  return h("div.row", { "data-answers": item.earlier ? "earlier" : null },
    h("button.arrow", { "aria-label": "Previous", onclick: () => step(-1) }, "‹"),
    answersTo(item).map(({ key, words, value, isGiven }) => h("button", {
      key: value, value, "aria-pressed": isGiven, "aria-label": words,
      "data-suggested": item.waits && !item.earlier && item.defect?.suggested_verdict === value,
      // The second click of a double click would answer the next item unseen.
      onclick: (/** @type {MouseEvent} */ event) => event.detail < 2 && answer(key),
    }, words, h("kbd", null, key.toUpperCase()))),
    h("button.arrow", { "aria-label": "Next", disabled: positionIn(items) === items.length - 1, onclick: () => step(1) }, "›"));
}

function onwards() {
  const { id, following } = review();
  const waiting = allItems().filter(({ waits }) => waits);
  const defects = waiting.filter(({ defect }) => defect).length;
  const next = waiting.length ? id : following;
  const words = defects ? `Review ${count(defects, "defect")}` : waiting.length ? `Check ${count(waiting.length, "side")}` : "Review the next turbine";
  return h("div.row", null, next
    ? h("button.primary", { onclick: (/** @type {MouseEvent} */ event) => event.detail < 2 && startReview(next) }, words)
    : [h("p#all-done", null, "Nothing waits for review."), h("a.button.primary", { href: "report", target: "_blank" }, "Open the report")]);
}

export function position() {
  const items = queue();
  const index = positionIn(items);
  return index >= 0 && h("b#position", null, `${index + 1} of ${items.length}`);
}
