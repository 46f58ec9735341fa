// The parts of a defect's panel that the register keeps from year to year: place, action, change, state and history.
import { h } from "../dom.js";
import { day, evidence, facts, moment, sentence } from "../parts.js";
import { closeSheet, openSheet } from "../sheet.js";
import { send, store } from "../store.js";
import { askForAction, askForPlace } from "./forms.js";
import { gradeChip, refTitle } from "./labels.js";
import { review } from "./queue.js";

/** @type {NonNullable<PageDefect["change"]>[]} */
const CHANGES = ["new", "grown", "unchanged"];

const editLink = (/** @type {string} */ what, /** @type {() => void} */ onclick) => h("button.link", { "aria-label": `Edit the ${what}`, onclick }, "Edit");

/** @param {PageDefect} defect */
export const placeWords = ({ component, place }) => facts(component !== "hub" && store.words.components[component], sentence(place)) || "Not known";

/** @param {PageDefect} defect */
export const placeFact = (defect) => h("dd", null, h("span#place", null, placeWords(defect)), editLink("place", () => askForPlace(defect)));

/** @param {PageDefect} defect */
export function notices({ faint, came_back, waits, suggested_verdict, lapsed_severity }) {
  const { doubts } = review();
  return [
    doubts.length > 0 && h("p.notice#doubt", null, doubts.join(" ")),
    faint && h("p.notice", null, "Other good looks at this place showed nothing, so this mark is no entry unless you promote it."),
    waits && lapsed_severity && h("p.notice#lapsed", null, `It was graded ${lapsed_severity} while it looked like a milder kind. Grade it again.`),
    waits && (came_back || suggested_verdict) && h("p.notice#suggestion", null,
      came_back ? "It was dismissed before, and now shows much more clearly." : `It was ${suggested_verdict} at an earlier inspection.`),
  ];
}

/** @param {PageDefect} defect */
export function actionField(defect) {
  const usual = store.words.grades[defect.severity ?? defect.suggested_severity][1];
  return h("div.field", null, h("span", null, "Action"),
    h("p", null, h("span#action", { class: !defect.action && "usual" }, defect.action || usual), editLink("action", () => askForAction(defect))));
}

/** @param {PageDefect} defect */
export function changeField({ id, change, change_suggested }) {
  return h("div.field", null, h("span", null, "Change"), h("div.row#changes", { role: "group", "aria-label": "Change" },
    CHANGES.map((each) => h("button", {
      "aria-pressed": each === change && !change_suggested, "data-suggested": each === change && change_suggested,
      onclick: () => send("change", { defect_id: id, change: each }),
    }, sentence(each)))));
}

/** @param {PageDefect} defect */
export function agreeToChange({ id, change, change_suggested }) {
  if (change && change_suggested) send("change", { defect_id: id, change });
}

/** @param {PageDefect} defect */
export function closeButton({ id, verdict, state }) {
  const onclick = () => send("state", { defect_id: id, inspection_id: review().id, state: state === "open" ? "repaired" : "not_checked" });
  return verdict === "confirmed" && h("button", { onclick }, state === "open" ? "Mark repaired" : "Mark open");
}

/** @param {PageDefect} defect */
export function editLog({ id, log }) {
  return log.length > 0 && h("details#log", { key: id }, h("summary", null, `History (${log.length})`),
    h("ol", null, log.map(({ utc_s, words, severity, note, action }) => h("li", null,
      h("small", null, moment(utc_s)), " ", facts(words, severity && `grade ${severity}`, note && `“${note}”`, action && `“${action}”`)))));
}

/** @param {PageDefect} defect */
export function chooseMatch(defect) {
  const match = (/** @type {string | null} */ earlier_id) => () => {
    closeSheet();
    send("match", { defect_id: defect.id, earlier_id });
  };
  /** @param {PageDefect} one */
  const card = (one) => [evidence(one.best), h("b", null, gradeChip(one), refTitle(one)),
    h("small", null, facts(day(one.utc_s), one.size, one.state !== "open" && one.state.replaceAll("_", " "))), h("small", null, placeWords(one))];
  openSheet(`Which earlier defect is this ${defect.name.toLowerCase()}?`, h("div.matches", null,
    h("div.card", null, card(defect), h("button", { "aria-pressed": !defect.earlier, onclick: match(null) }, "None of these")),
    h("div.cards", null, review().earlier_defects.map((one) => h("button.card", {
      key: one.id, "aria-pressed": one.id === defect.earlier, onclick: match(one.id),
    }, card(one))))));
}
