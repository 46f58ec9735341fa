// The queue as a list: its order and filter, its entries, and what can be done to a selection of them.
import { h } from "../dom.js";
import { count, evidence, facts, sentence, tag } from "../parts.js";
import { address, redraw, send } from "../store.js";
import { changeTag, gradeChip, refTitle, stateWords } from "./labels.js";
import { allItems, choice, choose, filters, lacksGrade, open, openItem, queue, review, SORTS } from "./queue.js";

/** @type {Set<string>} */
export const selected = new Set();
let lastSelected = "";

const selectable = () => queue().filter(({ defect, earlier }) => defect && !earlier);

/** @param {string} key @param {boolean} isRange from the one selected last */
export function toggleSelected(key, isRange = false) {
  const keys = selectable().map((item) => item.key);
  const [from, to] = [keys.indexOf(lastSelected), keys.indexOf(key)].sort((one, other) => one - other);
  if (isRange && from >= 0) for (const between of keys.slice(from, to + 1)) selected.add(between);
  else if (!selected.delete(key)) selected.add(key);
  lastSelected = key;
  redraw();
}

export function selectTheRest() {
  const items = selectable();
  const from = Math.max(0, items.findIndex(({ key }) => key === openItem()?.key));
  for (const { key, waits } of items.slice(from)) if (waits) selected.add(key);
  redraw();
}

export function dismissSelected() {
  if (!selected.size) return;
  const [defect_ids, wasOpen] = [[...selected], selected.has(openItem()?.key ?? "")];
  selected.clear();
  send("verdicts", { defect_ids, verdict: "dismissed" });
  if (wasOpen) open(queue().find(({ waits }) => waits));
}

/** @param {{ merge: () => void, move: () => void }} actions for the selection */
export function queueList({ merge, move }) {
  const [view, items, opened] = [review(), queue(), openItem()?.key];
  const shown = new Set(items.map(({ key }) => key));
  for (const key of selected) if (!shown.has(key)) selected.delete(key);
  const caveat = view.doubts.length ? "in doubt" : view.shortfalls.length ? "incomplete" : null;
  const ungraded = view.defects.filter(lacksGrade).length;
  const clear = () => {
    selected.clear();
    redraw();
  };
  return [
    choosers(),
    ungraded > 0 && h("button#ungraded", { onclick: () => choose({ filter: "No grade" }) }, `${ungraded} confirmed with no grade`),
    h("div.items", null,
      h("div.entry", { "aria-current": !opened }, h("button.item", { onclick: () => open(undefined) }, h("span.text", null,
        h("b", null, "This inspection ", caveat && tag("fly_again", caveat)),
        h("small", null, facts(count(view.pictures.length, "picture"), view.faint.length && count(view.faint.length, "faint mark")))))),
      items.map((item) => entry(item, item.key === opened))),
    selected.size > 0 && h("div.row.wrap.selection", null, h("span", null, `${selected.size} selected`),
      h("button", { onclick: selectTheRest }, "And the rest"),
      h("button", { onclick: clear }, "None"),
      h("button.primary", { onclick: dismissSelected }, `Dismiss ${selected.size}`),
      h("button", { disabled: selected.size < 2, onclick: merge }, "Merge"),
      h("button", { onclick: move }, "Move")),
  ];
}

function choosers() {
  const all = allItems();
  /** @param {"sort" | "filter"} name @param {Content} options */
  const select = (name, options) => h("select", {
    "aria-label": sentence(name), value: choice[name],
    onchange: (/** @type {{ target: HTMLSelectElement }} */ { target }) => {
      choose({ [name]: target.value });
      target.blur(); // or the review's keys would go on choosing
    },
  }, options);
  return h("div.row.choosers", null,
    select("sort", Object.keys(SORTS).map((value) => h("option", { value }, value))),
    select("filter", Object.entries(filters()).map(([value, passes]) => h("option", { value, key: value }, `${value} (${all.filter(passes).length})`))));
}

/** @param {Item} item @param {boolean} isOpen */
function entry(item, isOpen) {
  const { key, defect, earlier, side } = item;
  const onclick = (/** @type {MouseEvent} */ event) => toggleSelected(key, event.shiftKey);
  return h("div.entry", { key, "aria-current": isOpen, "data-verdict": !earlier && defect?.verdict, "data-waits": item.waits },
    h("button.item", { onclick: () => open(item) },
      side && [
        h("span.evidence", null, side.picture && h("img.cover", { loading: "lazy", alt: "", src: address("picture", { id: side.picture }) })),
        h("span.text", null, h("b", null, sentence(side.side)), h("small", null, side.checked ? "Checked" : "To check and sign off")),
      ],
      defect && [evidence(defect.best), h("span.text", null,
        h("b", null, refTitle(defect), earlier ? tag("earlier") : defect.change !== "unchanged" && changeTag(defect)),
        h("small", null, gradeChip(defect), " ", facts(stateWords(item), lacksGrade(defect) && "no grade", defect.size)))]),
    defect && !earlier && h("label.check", null,
      h("input", { type: "checkbox", "aria-label": `Select ${defect.ref}`, checked: selected.has(key), onclick })));
}
