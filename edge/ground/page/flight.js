// The pilot's side of the logbook: this visit's coverage, the turbine's open defects, and the findings.
import { changeTag } from "./checked/labels.js";
import { $, h, render } from "./dom.js";
import { noteField } from "./notes.js";
import {
  count, earlierDefect, evidence, facts, moment, nameForm, resultTag, sentence, shortfalls, tag, ticks, title,
} from "./parts.js";
import { address, go, send } from "./store.js";

const SETTLE_MS = 600;
const FLY_AGAIN_NAMED = 6;
let knownFindings = null;
let settling;

const review = ({ visit, id }) => go({ view: "review", visit, defect: id });

export function drawFlight({ current, diagram, visits, unsaved, fly_again }) {
  holdStillForNews(visits.flatMap(({ findings }) => findings.map(({ id }) => id)));
  const end = h("button#end-visit", { type: "button", disabled: !current?.named, onclick: () => send("visit", { name: "" }) }, "End");
  render($("#logbook"),
    current && nextStep(current),
    fly_again.length > 0 && h("p#fly-again", null, h("b", null, "Fly again: "),
      fly_again.slice(0, FLY_AGAIN_NAMED).join(", "),
      fly_again.length > FLY_AGAIN_NAMED && ` and ${fly_again.length - FLY_AGAIN_NAMED} more, under Turbines`),
    h("div#next-visit", null,
      h("p", null, "Turbine: ", h("strong#current", null, current?.named ? current.name : "not named")),
      nameForm("Turbine's name", "Start inspection", (name) => send("visit", { name }), end)),
    h("div#coverage", null,
      h("div", { svg: current?.diagram ?? diagram }),
      current && ticks(current)),
    unsaved.length > 0 && h("div.unsaved", null, h("h3", null, "Findings that are not saved yet"),
      unsaved.map(({ id, name }) => h("figure", { key: id }, h("img", { alt: "Evidence", src: address("evidence", { id }) }), name))),
    current?.open_defects.length > 0 && h("details#known", { key: current.id, open: !current.unreviewed && !current.confirmed },
      h("summary", null, h("b", null, `${count(current.open_defects.length, "open defect")} from earlier inspections`)),
      current.open_defects.map((defect) => earlierDefect(defect, () => review(defect)))),
    h("div#visits", null, visits.map((visit) => drawVisit(visit, visit.id === current?.id))));
}

/** The cards have just moved: a tap that was on its way would judge the wrong one. */
function holdStillForNews(ids) {
  if (knownFindings && ids.some((id) => !knownFindings.has(id))) {
    $("#logbook").classList.add("settling");
    clearTimeout(settling);
    settling = setTimeout(() => $("#logbook").classList.remove("settling"), SETTLE_MS);
  }
  knownFindings = new Set(ids);
}

function nextStep({ advice: [next, ...later] }) {
  return h("p#next-step", { "data-done": !next },
    h("b", null, next ?? "Every required side has been seen"),
    later.length > 0 && h("small", null, later.join(" · ")));
}

function drawVisit(visit, isCurrent) {
  const { id, name, findings, unreviewed } = visit;
  // A later finding opens the visit again, since the attribute's value changes.
  const open = (isCurrent || unreviewed > 0) && String(findings.length);
  return h("details.visit", { key: id, open },
    h("summary", null, h("b", null, name), " ", resultTag(visit),
      h("small", null, facts(moment(visit.utc_s), count(findings.length, "finding")))),
    shortfalls(visit),
    findings.map(drawFinding),
    nameForm("New name", "Rename", (name) => send("rename", { inspection_id: id, name }),
      h("button", { type: "button", onclick: () => go({ view: "review", visit: id }) }, "Open")));
}

function drawFinding(defect) {
  const judge = (verdict, words) => h("button", {
    value: verdict, "aria-pressed": defect.verdict === verdict,
    onclick: () => send("verdict", { defect_id: defect.id, verdict }),
  }, words);
  return h("article.finding", { key: defect.id },
    h("button.enlarge", { "aria-label": "Enlarge the evidence", onclick: () => review(defect) }, evidence(defect.best)),
    h("div", null,
      h("h3", null, title(defect), changeTag(defect), h("span.verdict", null, tag(defect.verdict))),
      h("p", null, facts(defect.size, sentence(defect.place), defect.suggested_verdict && `Last time ${defect.suggested_verdict}`)),
      h("div.row", null, judge("confirmed", "Confirm"), judge("dismissed", "Dismiss"))),
    noteField(defect));
}
