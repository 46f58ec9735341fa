// The review's panel for a whole visit: what is missing, the earlier defects, and renaming, merging or deleting it.
import { askForDate, askWhereToSplit } from "./checked/inspection.js";
import { h } from "./dom.js";
import { count, nameForm, sentence, shortfalls, ticks } from "./parts.js";
import { chooseVisit, closeSheet, openSheet } from "./sheet.js";
import { go, send } from "./store.js";

export function visitPanel(visit) {
  const inspection_id = visit.id;
  const merge = async ({ into }) => (await send("merge-visits", { inspection_id, into })) && go({ view: "review", visit: into });
  return [
    h("h2", null, "This inspection"),
    shortfalls(visit),
    ticks(visit),
    h("dl.facts#sides", null, visit.coverage.map((side) => [h("dt", null, sentence(side.side)), h("dd", null, howSeen(side))])),
    h("h3", null, "Wrong turbine or date?"),
    nameForm("New name", "Rename", (name) => send("rename", { inspection_id, name })),
    h("div.row.wrap", null,
      h("button", { onclick: () => chooseVisit(`Merge ${visit.name} into`, false, merge) }, "Merge into another"),
      visit.pictures.length > 1 && h("button", { onclick: () => askWhereToSplit(visit) }, "Split in two"),
      h("button", { onclick: () => askForDate(visit) }, "Set the date"),
      h("button", { onclick: () => askToDelete(visit) }, "Delete")),
  ];
}

function howSeen({ state, required, smallest_defect_mm: mm, smallest_defect_share: share }) {
  const finest = mm ? `${Math.round(mm)} mm` : share && `${(100 * share).toFixed(1)}% of the hub`;
  const more = finest ? `, down to ${finest}` : required ? "" : ", and not required";
  return sentence(state.replace("_", " ")) + more;
}

function askToDelete({ id, name, unreviewed }) {
  const onclick = () => {
    closeSheet();
    send("delete-visit", { inspection_id: id });
  };
  openSheet(`Delete this inspection of ${name}?`,
    h("p", null, "Its pictures and findings leave the page and the report. No file is removed, and you can restore it under Turbines."),
    unreviewed > 0 && h("p.notice", null, `It holds ${count(unreviewed, "defect")} that nobody has reviewed.`),
    h("button.danger", { onclick }, "Delete"));
}
