// Pieces that several views show.
import { h } from "./dom.js";
import { address, send } from "./store.js";

const RETRY_MS = 2000;
const EVIDENCE_BOXES = 2.2;
const DAY = new Intl.DateTimeFormat([], { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
const STATES = {
  unreviewed: "to review", seen_again: "seen again", no_longer_seen: "no longer seen", not_checked: "not checked",
};

export const day = (utcS) => (utcS ? DAY.format(utcS * 1000) : "No date");
export const moment = (utcS) => (utcS ? MOMENT.format(utcS * 1000) : "No date");
export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;
export const facts = (...all) => all.filter(Boolean).join(" · ");
export const sentence = (text) => text && text[0].toUpperCase() + text.slice(1);
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
export const sourceOf = ({ source, video_time_s }) => (video_time_s == null ? source : `${source}, ${clock(video_time_s)}`);

export const tag = (state, words = STATES[state] ?? state) => state && h("span.tag", { "data-state": state }, words);
export const resultTag = (visit) => tag(visit.result, visit.result_words);
export const title = (defect) => [h("span.number", { "data-state": defect.verdict }, defect.number), defect.name];

/** An image that failed in an outage is asked for again once the station answers. */
addEventListener("error", ({ target }) => target.tagName === "IMG" && (target.dataset.failed = performance.now()), true);
addEventListener("load", ({ target }) => target.tagName === "IMG" && delete target.dataset.failed, true);
export function retryImages() {
  for (const image of document.querySelectorAll("img[data-failed]:not([data-optional])")) {
    if (performance.now() - image.dataset.failed < RETRY_MS) continue;
    delete image.dataset.failed;
    image.setAttribute("src", image.getAttribute("src"));
  }
}

/** A square of `sidePx` source pixels round a sighting, with its box. */
export function evidence({ id, box, region }, sidePx) {
  const side = sidePx ?? Math.max(EVIDENCE_BOXES * Math.max(box[2], box[3]), 96);
  const [left, top] = [0, 1].map((axis) => box[axis] + box[axis + 2] / 2 - side / 2);
  const place = ([x, y, width, height]) => Object.entries({ left: x - left, top: y - top, width, height })
    .map(([name, px]) => `${name}:${(100 * px) / side}%`).join(";");
  return h("span.evidence", { key: id },
    h("img", { loading: "lazy", alt: "Evidence", src: address("evidence", { id }), style: place(region) }),
    h("i", { style: place(box) }));
}

export function nameForm(label, action, save, ...more) {
  const onsubmit = async (event) => {
    event.preventDefault();
    const { turbine } = event.target;
    const name = turbine.value;
    if ((await save(name)) && turbine.value === name) turbine.value = "";
  };
  return h("form.row", { onsubmit },
    h("input", { name: "turbine", "aria-label": label, placeholder: label, maxlength: 80, autocomplete: "off", required: true }),
    h("button.primary", null, action), more);
}

export function ticks({ id, can_tick, coverage }) {
  return can_tick && h("div.ticks", null,
    h("p.quiet", null, "The model cannot tell the sides here. Tick each one that was seen."),
    h("div.row", null, coverage.map(({ side, state }) => h("button", {
      "aria-pressed": state === "ticked" || state === "seen",
      disabled: state === "seen",
      onclick: () => send("tick", { inspection_id: id, side, seen: state !== "ticked" }),
    }, sentence(side)))));
}

/** Why a visit is not "nothing found", with a button where the inspector's word settles it. */
export function shortfalls({ id, name, shortfalls, doubts }) {
  const all = [...shortfalls, ...doubts.map((text) => ({ text }))];
  return all.length > 0 && h("ul.shortfalls", null, all.map(({ cause, text, input }) => h("li", null, text,
    cause === "other_hub" && h("button", { onclick: () => send("one-hub", { inspection_id: id }) }, "It was the same hub"),
    cause === "doubt" && h("button", { onclick: () => send("rename", { inspection_id: id, name }) }, "It is this turbine"),
    input && h("button", { onclick: () => send("set-aside", { input_id: input }) }, "This file is not needed"))));
}

export function earlierDefect(defect, onclick, pressed) {
  return h("button.item", { key: defect.id, onclick, "aria-pressed": pressed }, evidence(defect.best), h("span.text", null,
    h("b", null, defect.name, " ", h("span.ref", null, defect.ref), tag(defect.this_time)),
    h("small", null, facts(defect.size, defect.severity && `grade ${defect.severity}`, day(defect.utc_s))),
    h("small", null, sentence(defect.place))));
}
