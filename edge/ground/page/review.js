// One visit under review: its defects, the picture, and the verdicts.
import { defectPanel, kindSelect } from "./defect.js";
import { $, h, render } from "./dom.js";
import { count, day, evidence, facts, moment, resultTag, sentence, sourceOf, tag, title } from "./parts.js";
import { chooseVisit } from "./sheet.js";
import { address, go, redraw, send, show, store } from "./store.js";
import { showScene, toggleWhole, zoom } from "./viewer.js";
import { visitPanel } from "./visit.js";

export const tools = { drawing: false, kind: "crack", marks: true };
/** The ids of the ticked defects, and of the ticked sightings or pictures in the strip. */
const ticked = { defects: new Set(), strip: new Set() };
/** Verdicts on their way, so that a quick next key does not come back to these. */
const judged = new Set();
let shownKeys = {};

export const openDefect = () => store.content.defects.find(
  ({ sightings }) => sightings.some(({ id }) => id === store.place.defect));
const open = (defect) => show({ defect: defect?.id, picture: null });
const isWaiting = ({ id, verdict }) => verdict === "unreviewed" && !judged.has(id);

export function useTool(change) {
  Object.assign(tools, change);
  redraw();
}

/** To the defect before or after. The visit itself comes before its first. */
export function step(by) {
  const { defects } = store.content;
  const index = defects.indexOf(openDefect()) + by;
  if (index < defects.length) open(defects[index]);
}

export function stepPicture(by) {
  const { items, shown } = strip(store.content, openDefect());
  const item = items[items.indexOf(shown) + by];
  if (item) show({ picture: item.id });
}

/** Opens the next defect that waits, in this visit or the next. Meanwhile none is open for a key to judge. */
export async function judge(verdict) {
  const defect = openDefect();
  if (!defect) return;
  const { id, defects } = store.content;
  judged.add(defect.id);
  const saved = send("verdict", { defect_id: defect.id, verdict });
  const next = [...defects.slice(defects.indexOf(defect)), ...defects].find(isWaiting);
  if (defect.verdict === "unreviewed") open(next);
  const edit = await saved;
  judged.delete(defect.id);
  if (store.place.visit !== id) return;
  if (!edit) open(defect);
  else if (!openDefect() && !store.content.unreviewed && store.content.following) reviewVisit(store.content.following);
}

export const reviewVisit = (visit) => go({ view: "review", visit, defect: "first" });

export function tick(kind, id) {
  if (!ticked[kind].delete(id)) ticked[kind].add(id);
  redraw();
}

export async function merge() {
  const defect_ids = [...ticked.defects];
  if (defect_ids.length === 1 && openDefect()) defect_ids.push(openDefect().id);
  if (await send("merge", { defect_ids })) {
    ticked.defects.clear();
    open({ id: defect_ids[0] });
  }
}

function move(kind, ids) {
  const [action, field] = kind === "picture" ? ["move-pictures", "picture_ids"] : ["move-defects", "defect_ids"];
  chooseVisit(`Move ${count(ids.length, kind)} to`, true, (where) => send(action, { [field]: ids, ...where }));
}

async function draw(picture, box) {
  useTool({ drawing: false });
  const edit = await send("draw", { picture_id: picture.id, box, kind: tools.kind });
  if (edit) open(edit);
}

function strip(visit, defect) {
  const items = defect ? defect.sightings : visit.pictures;
  const find = (wanted) => items.find(({ id }) => id === wanted);
  return { items, shown: find(store.place.picture) ?? find(visit.best_picture) ?? items[0] };
}

export function drawReview(visit) {
  if (store.place.defect === "first") return open(visit.defects.find(isWaiting));
  const defect = openDefect();
  const { items, shown } = strip(visit, defect);
  for (const [kind, present] of [["defects", visit.defects], ["strip", items]]) {
    const ids = new Set(present.map(({ id }) => id));
    for (const id of ticked[kind]) if (!ids.has(id)) ticked[kind].delete(id);
  }
  const sighting = defect && shown;
  const picture = defect ? [...visit.pictures, ...visit.other_pictures].find(({ id }) => id === sighting.picture) : shown;

  render($("#heading"), heading(visit));
  render($("#defects"), defectList(visit, defect));
  render($("#tools"), toolbar(shown, picture));
  render($("#strip"), filmStrip(visit, defect, items, shown));
  render($("#panel"), defect ? defectPanel(defect, visit, () => move("finding", [defect.id])) : visitPanel(visit));
  render($("#verdicts"), defect ? verdicts(defect, visit) : onwards(visit));
  showScene({
    key: shown?.id, picture, sighting,
    marks: tools.marks ? marks(visit, picture, sighting) : [],
    onDraw: tools.drawing && picture && ((box) => draw(picture, box)),
  });
  const opened = defect?.id ?? visit.id;
  // On a phone the verdicts stay in sight, so the picture that they are about must come back too.
  if (opened !== shownKeys["#defects .items"]) for (const scrolled of [window, $("#panel")]) scrolled.scrollTo(0, 0);
  followSelection({ "#defects .items": opened, "#strip .items": shown?.id });
  if (defect) preload(visit.defects[visit.defects.indexOf(defect) + 1]);
}

/** Scrolls the lists alone, where scrollIntoView would move the page too. */
function followSelection(keys) {
  for (const [selector, key] of Object.entries(keys)) {
    const [list, item] = [$(selector), $(`${selector} > [aria-current=true]`)];
    if (!item || key === shownKeys[selector]) continue;
    const within = (at, offset, size, room) => Math.min(Math.max(at, offset + size - room), offset);
    list.scrollTop = within(list.scrollTop, item.offsetTop, item.offsetHeight, list.clientHeight);
    list.scrollLeft = within(list.scrollLeft, item.offsetLeft, item.offsetWidth, list.clientWidth);
  }
  shownKeys = keys;
}

function preload(defect) {
  if (defect?.best.picture) new Image().src = address("picture", { id: defect.best.picture });
}

function marks(visit, picture, sighting) {
  return visit.defects.flatMap((defect) => defect.sightings
    .filter((one) => one === sighting || (picture && one.picture === picture.id && defect.verdict !== "dismissed"))
    .map(({ id, box }) => ({
      key: id, box, number: defect.number, verdict: defect.verdict, isOpen: id === sighting?.id,
      onclick: () => show({ defect: defect.id, picture: id }),
    })));
}

function heading(visit) {
  const { to_review, reviewed } = store.tally;
  return [
    h("h2", null, visit.name),
    visit.visits.length > 1
      ? h("select", { "aria-label": "Visit", value: visit.id, onchange: ({ target }) => go({ view: "review", visit: target.value }) },
        visit.visits.map(({ id, utc_s }) => h("option", { value: id }, moment(utc_s))))
      : h("span.quiet", null, day(visit.utc_s)),
    h("span#result", null, resultTag(visit), visit.fly_again && [" ", tag("fly_again", "Fly again")]),
    to_review + reviewed > 0 && h("label.progress", null, `${reviewed} of ${to_review + reviewed} reviewed in all`,
      h("progress", { max: to_review + reviewed, value: String(reviewed) })),
  ];
}

function checkbox(kind, id, label) {
  return h("label.check", null, h("input", { type: "checkbox", "aria-label": label, checked: ticked[kind].has(id), onchange: () => tick(kind, id) }));
}

function defectList(visit, opened) {
  const onMarker = ({ target }) => {
    const number = Number(target.closest(".marker")?.dataset.number);
    if (number) open(visit.defects.find((defect) => defect.number === number));
  };
  const missing = visit.shortfalls.length + visit.doubts.length;
  const size = ticked.defects.size;
  return [
    h("div#diagram", { svg: visit.diagram, onclick: onMarker }),
    h("div.items", null,
      h("div.entry", { "aria-current": !opened }, h("button.item", { onclick: () => open(null) }, h("span.text", null,
        h("b", null, "This visit ", missing > 0 && tag("fly_again", `${missing} to check`)),
        h("small", null, facts(count(visit.pictures.length, "picture"), count(visit.defects.length, "defect")))))),
      visit.defects.map((defect) => h("div.entry", { key: defect.id, "aria-current": defect === opened, "data-verdict": defect.verdict },
        h("button.item", { onclick: () => open(defect) }, evidence(defect.best), h("span.text", null,
          h("b", null, title(defect), defect.change !== "unchanged" && tag(defect.change)),
          h("small", null, facts(defect.verdict !== "unreviewed" && sentence(defect.verdict), defect.severity && `grade ${defect.severity}`, defect.size)))),
        checkbox("defects", defect.id, `Tick defect ${defect.number}`)))),
    size > 0 && h("div.row.selection", null, h("span", null, `${size} ticked`),
      h("button", { disabled: size < 2, onclick: merge }, "Merge"),
      h("button", { onclick: () => move("finding", [...ticked.defects]) }, "Move")),
  ];
}

function toolbar(shown, picture) {
  return [
    h("span.source", null, shown && facts(sourceOf(shown), ...(picture?.flags ?? []))),
    tools.drawing && picture && kindSelect("Kind to draw", tools.kind, (kind) => useTool({ kind })),
    h("button", { disabled: !picture, "aria-pressed": tools.drawing, onclick: () => useTool({ drawing: !tools.drawing }) },
      tools.drawing && picture ? "Drag a box round it" : "Draw a defect"),
    h("button", { "aria-pressed": !tools.marks, onclick: () => useTool({ marks: !tools.marks }) }, "Hide boxes"),
    h("button", { disabled: !picture, onclick: toggleWhole }, "Whole picture"),
    h("button.zoom", { "aria-label": "Zoom out", onclick: () => zoom(1 / 1.6) }, "−"),
    h("button.zoom", { "aria-label": "Zoom in", onclick: () => zoom(1.6) }, "+"),
  ];
}

function filmStrip(visit, defect, items, shown) {
  const ids = [...ticked.strip];
  const tickAll = () => {
    ticked.strip = new Set(ids.length === items.length ? [] : items.map(({ id }) => id));
    redraw();
  };
  const preview = ({ id, has_view }) => (has_view ? h("img", { loading: "lazy", alt: "", src: address("picture", { id }) }) : "No hub");
  return [
    h("div.items", null, items.map((item, index) => h("div.frame", { key: item.id, "aria-current": item === shown },
      h("button.enlarge", { "aria-label": sourceOf(item), title: sourceOf(item), onclick: () => show({ picture: item.id }) },
        defect ? evidence(item) : preview(item)),
      (!defect || items.length > 1) && checkbox("strip", item.id, `Tick ${defect ? "sighting" : "picture"} ${index + 1}`)))),
    ids.length > 0 && h("div.selection", null, defect
      ? h("button", { disabled: ids.length === items.length, onclick: () => send("split", { sighting_ids: ids }) }, `Split off ${ids.length}`)
      : [
        h("button", { onclick: () => move("picture", ids) }, `Move ${count(ids.length, "picture")}`),
        h("button", { onclick: tickAll }, ids.length === items.length ? "Tick none" : "Tick all"),
      ]),
  ];
}

function verdicts(defect, visit) {
  // The second click of a double click would judge the next defect unseen.
  const button = (verdict, words, key) => h("button", {
    value: verdict, "aria-pressed": defect.verdict === verdict, "aria-label": words,
    class: defect.verdict === "unreviewed" && defect.suggested_verdict === verdict && "suggested",
    onclick: (event) => event.detail < 2 && judge(verdict),
  }, words, h("kbd", null, key));
  return [
    defect.suggested_verdict && h("p.quiet#suggestion", null, `It was ${defect.suggested_verdict} at an earlier visit.`),
    h("div.row", null,
      h("button.arrow", { "aria-label": "Previous", onclick: () => step(-1) }, "‹"),
      button("dismissed", "Dismiss", "D"), button("confirmed", "Confirm", "C"),
      h("button.arrow", { "aria-label": "Next", disabled: defect === visit.defects.at(-1), onclick: () => step(1) }, "›")),
  ];
}

function onwards(visit) {
  const next = visit.unreviewed ? visit.id : visit.following;
  return h("div.row", null, next
    ? h("button.primary", { onclick: (event) => event.detail < 2 && reviewVisit(next) },
      visit.unreviewed ? `Review ${count(visit.unreviewed, "finding")}` : "Review the next turbine")
    : [h("p#all-done", null, "Nothing waits for review."), h("a.button.primary", { href: "report", target: "_blank" }, "Open the report")]);
}
