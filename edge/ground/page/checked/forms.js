// Questions that take typing. They are asked in a sheet, which the station's news does not redraw.
import { $, h } from "../dom.js";
import { sentence } from "../parts.js";
import { closeSheet, openSheet } from "../sheet.js";
import { send, store } from "../store.js";
import { open, openItem } from "./queue.js";

/**
 * @param {string} heading
 * @param {Content} fields
 * @param {(values: Record<string, string>) => void} save
 */
export function askFor(heading, fields, save, action = "Save") {
  const onsubmit = (/** @type {SubmitEvent & { target: HTMLFormElement }} */ event) => {
    event.preventDefault();
    const values = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(event.target)));
    closeSheet();
    save(values);
  };
  openSheet(heading, h("form.asking", { onsubmit }, fields, h("button.primary", null, action)));
  $("#sheet form :is(input, textarea, button)").focus();
}

/** @param {string} name @param {Record<string, string>} options @param {string} [chosen] */
const radios = (name, options, chosen) => h("fieldset", null, h("legend", null, sentence(name)),
  Object.entries(options).map(([value, words]) => h("label", null,
    h("input", { type: "radio", name, value, required: true, checked: value === chosen }), words)));

/** @param {PageDefect} [defect] */
const placeFields = (defect) => [
  radios("component", store.words.components, defect?.component ?? "hub"),
  h("label", null, "Place, which may be left empty on the hub", h("input", {
    name: "place", maxlength: 200, autocomplete: "off", value: defect?.component === "hub" ? "" : defect?.place ?? "",
    placeholder: "Such as: B, trailing edge, 3 m out",
  })),
];

const componentIn = (/** @type {Record<string, string>} */ values) => /** @type {PageDefect["component"]} */ (values.component);

/** @param {PageDefect} defect */
export function askForPlace(defect) {
  askFor(`Where is ${defect.ref}?`, placeFields(defect),
    (values) => send("place", { defect_id: defect.id, component: componentIn(values), place: values.place }));
}

/** @param {PageDefect} defect */
export function askForAction(defect) {
  const placeholder = store.words.grades[defect.grade][1];
  askFor(`What should the owner do about ${defect.ref}?`,
    h("label", null, "Action", h("input", { name: "action", maxlength: 1000, autocomplete: "off", value: defect.action, placeholder })),
    ({ action }) => send("action", { defect_id: defect.id, action: action.trim() }));
}

/** A box that is drawn while an earlier defect is looked for may be that one. @param {string} picture_id @param {PageSighting["box"]} box */
export function askAboutBox(picture_id, box) {
  const earlier = openItem()?.earlier?.defect;
  const fields = [
    earlier && radios("defect", { [earlier.id]: `${earlier.ref} again`, "": "Another one" }, earlier.id),
    radios("kind", store.words.kinds, earlier?.kind),
    placeFields(earlier),
  ];
  askFor("What is in the box?", fields, async (values) => {
    const { kind, place, defect } = values;
    const edit = await send("draw", { picture_id, box, kind, component: componentIn(values), place, earlier_id: defect || null });
    if (edit) open({ key: edit.id });
  }, "Add the defect");
}
