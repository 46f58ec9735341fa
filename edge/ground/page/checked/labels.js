// How a defect's ref, grade, change and state are written.
import { h } from "../dom.js";
import { sentence, tag } from "../parts.js";

/** @param {PageDefect} defect */
export const refTitle = (defect) => [defect.name, h("span.ref", null, !defect.faint && defect.ref)];

/** @param {{ severity: number | null, suggested_severity: number }} defect */
export function gradeChip({ severity, suggested_severity }) {
  const grade = severity ?? suggested_severity;
  return h("span.grade", { "data-grade": grade, "data-suggested": !severity, title: severity ? "Grade" : "Suggested grade" }, grade);
}

/** @param {PageDefect} defect */
export function changeTag({ change, change_suggested }) {
  return change && h("span.tag", { "data-state": change, "data-suggested": change_suggested }, change_suggested ? `${change}?` : change);
}

/** @param {{ defect?: PageDefect, earlier?: PageEarlierDefect }} item */
export function stateWords({ defect, earlier }) {
  if (!defect) return "";
  if (earlier) return !earlier.answered ? "To look for" : earlier.state === "not_checked" ? "Still open" : inWords(earlier.state);
  if (defect.verdict === "unreviewed") return defect.faint ? "Faint mark" : defect.came_back ? "Back for review" : "To review";
  if (defect.waits && defect.lapsed_severity) return "To grade again";
  return inWords(defect.state === "open" || defect.verdict === "dismissed" ? defect.verdict : defect.state);
}

/** @param {PageDefect} defect */
export const stateTag = (defect) => tag(defect.faint ? "faint" : defect.state === "open" ? defect.verdict : defect.state, stateWords({ defect }));

const inWords = (/** @type {string} */ term) => sentence(term.replaceAll("_", " "));
