// Setting an inspection's date, splitting it, and restoring one that was deleted.
import { h } from "../dom.js";
import { count, moment, sourceOf } from "../parts.js";
import { address, send } from "../store.js";
import { askFor } from "./forms.js";

/** @param {ReviewView} inspection */
export function askForDate({ id, name, utc_s }) {
  const local = utc_s && new Date((utc_s - 60 * new Date(utc_s * 1000).getTimezoneOffset()) * 1000).toISOString().slice(0, 16);
  askFor(`When was ${name} inspected?`, [
    h("label", null, "Date and time", h("input", { type: "datetime-local", name: "when", required: true, min: "1990-01-01T00:00", max: "2199-12-31T23:59", value: local ?? "" })),
    h("p.quiet", null, "Flights within seven days of each other become one inspection, unless you split them."),
  ], ({ when }) => send("date", { inspection_id: id, utc_s: new Date(when).getTime() / 1000 }));
}

/** @param {ReviewView} inspection */
export function askWhereToSplit({ id, name, pictures }) {
  const choices = pictures.slice(1).map((one) => h("label.card", null,
    one.has_view && h("img", { loading: "lazy", alt: "", src: address("picture", { id: one.id }) }),
    h("span", null, h("input", { type: "radio", name: "picture_id", value: one.id, required: true }), sourceOf(one))));
  askFor(`At which picture does the second inspection of ${name} begin?`, h("div.cards.scrolling", null, choices),
    ({ picture_id }) => send("split-inspection", { inspection_id: id, picture_id }), "Split here");
}

/** @param {DeletedInspection[]} deleted */
export function deletedList(deleted) {
  return deleted.length > 0 && h("details#deleted", null, h("summary", null, `${count(deleted.length, "deleted inspection")}`),
    deleted.map(({ edit, name, utc_s }) => h("div.row", { key: edit }, h("b", null, name), h("span.quiet", null, moment(utc_s)),
      h("button", { "aria-label": `Restore ${name}`, onclick: () => send("undo", { edit_id: edit }) }, "Restore"))));
}
