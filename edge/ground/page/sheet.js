// Questions that lie over the view. They are not modal, so that an alarm stays in sight and can be silenced.
import { $, h, render } from "./dom.js";
import { moment } from "./parts.js";
import { ask, reason, redraw, store } from "./store.js";

const CHOICES_SHOWN = 40;

export const sheetIsOpen = () => $("#sheet").hasChildNodes();
export const closeSheet = () => render($("#sheet"));

export function openSheet(heading, ...content) {
  const onclick = (event) => {
    if (event.target === event.currentTarget) closeSheet();
  };
  render($("#sheet"), h("div.backdrop", { onclick }, h("div.sheet", { role: "dialog", "aria-label": heading },
    h("header", null, h("h2", null, heading), h("button", { onclick: closeSheet }, "Close")), content)));
}

/** Calls `chosen` with another visit's id as `into`, or, if `orName`, with any turbine's `name`. */
export async function chooseVisit(heading, orName, chosen) {
  let farm;
  try {
    farm = (await ask("turbines")).content;
  } catch (error) {
    store.refusal = reason(error);
    return redraw();
  }
  const choices = [
    ...farm.visits.filter(({ id }) => id !== store.place.visit).map(({ id, name, utc_s }) => [name, moment(utc_s), id]),
    ...(orName ? farm.not_flown.map((name) => [name, "Not flown"]) : []),
  ];
  const draw = (typed) => {
    const search = typed.toLowerCase();
    const found = choices.filter(([name]) => name.toLowerCase().includes(search)).slice(0, CHOICES_SHOWN);
    if (orName && typed && !found.some(([name]) => name.toLowerCase() === search)) found.push([typed, "Name the turbine this"]);
    const pick = (name, into) => () => {
      closeSheet();
      chosen(into ? { into, name: "" } : { into: null, name });
    };
    openSheet(heading,
      h("input", { "aria-label": "Turbine", placeholder: "Turbine", maxlength: 80, oninput: ({ target }) => draw(target.value.trim()) }),
      h("div.choices", null,
        found.map(([name, detail, into]) => h("button", { onclick: pick(name, into) }, h("b", null, name), h("small", null, detail))),
        !found.length && h("p.empty", null, "There is no other such inspection.")));
  };
  draw("");
  $("#sheet input").focus();
}
