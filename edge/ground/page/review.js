// One visit under review: its defects, the picture, and the verdicts.
import { answerButtons, position } from "./checked/answers.js";
import { askAboutBox } from "./checked/forms.js";
import { earlierPanel, expectedMarks, oldPicture, sidePanel, wantedView } from "./checked/looking.js";
import { open, openFirstWaiting, openItem, positionIn, queue } from "./checked/queue.js";
import { queueList, selected } from "./checked/queue_list.js";
import { defectPanel } from "./defect.js";
import { $, h, render } from "./dom.js";
import { count, day, evidence, facts, moment, resultTag, sourceOf, tag } from "./parts.js";
import { chooseVisit } from "./sheet.js";
import { address, go, redraw, send, show, store } from "./store.js";
import { showScene, toggleWhole, zoom } from "./viewer.js";
import { visitPanel } from "./visit.js";

export const tools = { drawing: false, marks: true };
/** The ids of the ticked sightings or pictures in the strip. */
const ticked = { strip: new Set() };
let shownKeys = {};

export const openDefect = () => (openItem()?.earlier ? undefined : openItem()?.defect);

export function useTool(change) {
  Object.assign(tools, change);
  redraw();
}

export function stepPicture(by) {
  if (openItem()?.side?.picture) return;
  const { items, shown } = strip(store.content, openDefect());
  const item = items[items.indexOf(shown) + by];
  if (item) show({ picture: item.id });
}

function tick(kind, id) {
  if (!ticked[kind].delete(id)) ticked[kind].add(id);
  redraw();
}

export async function merge() {
  const defect_ids = [...selected];
  if (defect_ids.length === 1 && openDefect()) defect_ids.push(openDefect().id);
  if (await send("merge", { defect_ids })) {
    selected.clear();
    open({ key: defect_ids[0] });
  }
}

function move(kind, ids) {
  const [action, field] = kind === "picture" ? ["move-pictures", "picture_ids"] : ["move-defects", "defect_ids"];
  chooseVisit(`Move ${count(ids.length, kind)} to`, true, (where) => send(action, { [field]: ids, ...where }));
}

function draw(picture, box) {
  useTool({ drawing: false });
  askAboutBox(picture.id, box);
}

function strip(visit, defect) {
  const items = defect ? defect.sightings : visit.pictures;
  const find = (wanted) => items.find(({ id }) => id === wanted);
  return { items, shown: find(store.place.picture) ?? find(wantedView(openItem()).id) ?? find(visit.best_picture) ?? items[0] };
}

export function drawReview(visit) {
  if (store.place.defect === "first") return openFirstWaiting();
  const item = openItem();
  const defect = openDefect();
  const { items, shown } = strip(visit, defect);
  for (const id of ticked.strip) if (!items.some((one) => one.id === id)) ticked.strip.delete(id);
  const sighting = defect && shown;
  const picture = defect ? [...visit.pictures, ...visit.other_pictures].find(({ id }) => id === sighting.picture) : shown;

  const wanted = wantedView(item);

  $("#review").dataset.step = item?.side ? "side" : item?.earlier ? "earlier" : item ? "defect" : "";
  render($("#heading"), heading(visit));
  render($("#defects"), defectList(visit));
  render($("#then"), item?.earlier && oldPicture(item.earlier));
  render($("#tools"), toolbar(shown, picture));
  render($("#strip"), !item?.side?.picture && filmStrip(visit, defect, items, shown));
  render($("#panel"), item?.side ? sidePanel(item.side) : item?.earlier ? earlierPanel(item.earlier)
    : defect ? defectPanel(defect, visit, () => move("finding", [defect.id])) : visitPanel(visit));
  render($("#verdicts"), answerButtons());
  showScene({
    key: `${item?.key} ${shown?.id}`, picture, sighting, aim: wanted.id === shown?.id ? wanted.aim : null, isInFull: Boolean(wanted.id),
    marks: tools.marks ? [...marks(visit, picture, sighting), ...expectedMarks(item, picture)] : [],
    onDraw: tools.drawing && picture && ((box) => draw(picture, box)),
  });
  const opened = item?.key ?? visit.id;
  // On a phone the verdicts stay in sight, so the picture that they are about must come back too.
  if (opened !== shownKeys["#defects .items"]) for (const scrolled of [window, $("#panel")]) scrolled.scrollTo(0, 0);
  followSelection({ "#defects .items": opened, "#strip .items": shown?.id });
  const order = queue();
  preload(order[positionIn(order) + 1]?.defect);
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
  return [...visit.defects, ...visit.faint].flatMap((defect) => defect.sightings
    .filter((one) => one === sighting || (picture && one.picture === picture.id && defect.verdict !== "dismissed"))
    .map(({ id, box }) => ({
      key: id, box, number: defect.faint ? "?" : defect.number, verdict: defect.faint ? "faint" : defect.verdict, isOpen: id === sighting?.id,
      onclick: () => show({ defect: defect.id, picture: id }),
    })));
}

function heading(visit) {
  const { to_review, reviewed } = store.tally;
  return [
    h("h2", null, visit.name),
    visit.visits.length > 1
      ? h("select", { "aria-label": "Inspection", value: visit.id, onchange: ({ target }) => go({ view: "review", visit: target.value }) },
        visit.visits.map(({ id, utc_s }) => h("option", { value: id }, moment(utc_s))))
      : h("span.quiet", null, day(visit.utc_s)),
    h("span#result", null, resultTag(visit), visit.fly_again && [" ", tag("fly_again", "Fly again")]),
    position(),
    to_review + reviewed > 0 && h("label.progress", null, `${reviewed} of ${to_review + reviewed} reviewed in all`,
      h("progress", { max: to_review + reviewed, value: String(reviewed) })),
  ];
}

function checkbox(kind, id, label) {
  return h("label.check", null, h("input", { type: "checkbox", "aria-label": label, checked: ticked[kind].has(id), onchange: () => tick(kind, id) }));
}

function defectList(visit) {
  const onMarker = ({ target }) => {
    const number = Number(target.closest(".marker")?.dataset.number);
    if (number) open({ key: visit.defects.find((defect) => defect.number === number)?.id });
  };
  return [
    h("div#diagram", { svg: visit.diagram, onclick: onMarker }),
    queueList({ merge, move: () => move("finding", [...selected]) }),
  ];
}

function toolbar(shown, picture) {
  return [
    h("span.source", null, shown && facts(sourceOf(shown), ...(picture?.flags ?? []))),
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
      (!defect || items.length > 1) && checkbox("strip", item.id, `Select ${defect ? "sighting" : "picture"} ${index + 1}`)))),
    ids.length > 0 && h("div.selection", null, defect
      ? h("button", { disabled: ids.length === items.length, onclick: () => send("split", { sighting_ids: ids }) }, `Split off ${ids.length}`)
      : [
        h("button", { onclick: () => move("picture", ids) }, `Move ${count(ids.length, "picture")}`),
        h("button", { onclick: tickAll }, ids.length === items.length ? "Select none" : "Select all"),
      ]),
  ];
}
