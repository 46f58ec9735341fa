// The review's panel for one defect: its facts, kind, grade and note, and how it has changed.
import { refTitle, stateTag } from "./checked/labels.js";
import { actionField, changeField, chooseMatch, closeButton, editLog, notices, placeFact } from "./checked/record.js";
import { h } from "./dom.js";
import { noteField } from "./notes.js";
import { count, day, evidence, facts, sentence } from "./parts.js";
import { go, send, store } from "./store.js";

const COMPARED_BOXES = 1.8;

export const grade = (defect, severity) => send("grade", { defect_id: defect.id, severity });
export const setKind = (defect, kind) => send("kind", { defect_id: defect.id, kind });

function kindSelect(label, value, choose) {
  const onchange = ({ target }) => {
    choose(target.value);
    target.blur(); // or the review's keys would go on choosing
  };
  return h("select", { "aria-label": label, value, onchange },
    Object.entries({ [value]: sentence(value), ...store.words.kinds }).sort()
      .map(([kind, name]) => h("option", { value: kind }, name)));
}

export function defectPanel(defect, visit, move) {
  const { score } = defect;
  return [
    h("h2", null, refTitle(defect), h("span.verdict", null, stateTag(defect))),
    notices(defect),
    h("dl.facts", null,
      h("dt", null, "Place"), placeFact(defect),
      h("dt", null, "Size"), h("dd", null, facts(defect.size, count(defect.sightings.length, "sighting"))),
      h("dt", null, "Score"), h("dd", null, score === null ? "Drawn by the inspector" : h("details.score", null,
        h("summary", null, score.toFixed(2), h("span.link", null, "What is this?")), h("p.quiet", null, store.words.score)))),
    grades(defect),
    visit.has_earlier && [changeField(defect), change(defect, visit)],
    actionField(defect),
    h("div.field", null, h("span", null, "Kind"), kindSelect("Kind", defect.kind, (kind) => setKind(defect, kind))),
    noteField(defect),
    h("div.row.wrap", null,
      defect.verdict !== "unreviewed"
        && h("button", { onclick: () => send("verdict", { defect_id: defect.id, verdict: "unreviewed" }) }, "Review again"),
      visit.earlier_defects.length > 0 && h("button", { onclick: () => chooseMatch(defect) }, "Correct the match"),
      closeButton(defect),
      h("button", { title: "To another turbine", onclick: move }, "Move")),
    editLog(defect),
  ];
}

function grades(defect) {
  const shown = defect.severity ?? defect.suggested_severity;
  const [name] = store.words.grades[shown] ?? [];
  return h("div.field", null, h("span", null, "Grade"), h("div", null,
    h("div.row#grades", { role: "group", "aria-label": "Grade" }, Object.entries(store.words.grades).map(([key, [name]]) => {
      const severity = Number(key);
      const isSet = severity === defect.severity;
      return h("button", {
        "aria-label": `Grade ${key}, ${name}`, "aria-pressed": isSet, class: !defect.severity && severity === shown && "suggested",
        onclick: () => grade(defect, severity),
      }, key);
    })),
    h("p.quiet#grade", null, defect.severity ? name : `Suggested: ${shown}, ${name?.toLowerCase()}`)));
}

/** Then and now at one scale: in millimetres where both have them, or else by the hub's diameter. */
function change(defect, visit) {
  const before = defect.history.at(-1);
  if (!before) return h("p.quiet", null, "It matches no defect of an earlier inspection.");
  const pair = [before, defect];
  const inMm = pair.every(({ best }) => best.mm_per_px);
  const unit = ({ best }) => (inMm ? best.mm_per_px : 1 / best.hub_px);
  const side = COMPARED_BOXES * Math.max(...pair.map((one) => Math.max(...one.best.box.slice(2)) * unit(one)));
  return h("div#change", null,
    h("h3", null, "Then and now, at one scale"),
    h("div.pair", null, pair.map((one) => h("figure", null,
      h("button.enlarge", { "aria-label": `Open that of ${day(one.utc_s)}`, onclick: () => go({ view: "review", visit: one.visit, defect: one.id }) },
        evidence(one.best, side / unit(one))),
      h("figcaption", null, h("b", null, one.size), h("small", null, day(one.utc_s)))))),
    defect.history.length > 1 && h("p.quiet", null,
      `Size over time: ${[...defect.history, defect].map((one) => `${one.size} on ${day(one.utc_s)}`).join("; ")}.`));
}
