// The two steps that need no finding: looking for an open earlier defect, and looking over a side before signing it off.
import { h } from "../dom.js";
import { day, evidence, facts, sentence, tag } from "../parts.js";
import { go } from "../store.js";
import { gradeChip, refTitle, stateWords } from "./labels.js";
import { review } from "./queue.js";
import { actionField, editLog, placeWords } from "./record.js";

/** As much of the surroundings as a finding's evidence has. */
const BOXES_SHOWN = 3;
const HUBS_SHOWN = 1.15;

/**
 * The picture that the item asks to be looked at, and the part of it to fill the screen with.
 * @param {Item | undefined} item
 * @returns {{ id?: string | null, aim?: number[] | null }}
 */
export function wantedView(item) {
  /** @param {number[]} box @param {number} times */
  const round = ([x, y, width, height], times) => [x - (width * (times - 1)) / 2, y - (height * (times - 1)) / 2, width * times, height * times];
  if (item?.earlier) return { id: item.earlier.picture, aim: item.earlier.box && round(item.earlier.box, BOXES_SHOWN) };
  const hub = review().pictures.find(({ id }) => id === item?.side?.picture)?.hub_box;
  return { id: item?.side?.picture, aim: hub && round(hub, HUBS_SHOWN) };
}

/** Where the earlier defect should be, as the viewer takes a mark. @param {Item | undefined} item @param {PagePicture} [picture] */
export function expectedMarks(item, picture) {
  const earlier = item?.earlier;
  if (!earlier?.box || earlier.picture !== picture?.id) return [];
  return [{ key: earlier.defect.id, box: earlier.box, number: earlier.defect.number, verdict: "faint" }];
}

/** @param {PageEarlierDefect} earlier */
export function oldPicture({ defect }) {
  const onclick = () => go({ view: "review", visit: defect.visit, defect: defect.id });
  return [
    h("button.enlarge", { "aria-label": `Open the inspection of ${day(defect.utc_s)}`, onclick },
      evidence(defect.best, Math.max(...defect.best.region.slice(2)))),
    h("figcaption", null, `Then: ${day(defect.utc_s)}`),
  ];
}

/** @param {PageEarlierDefect} earlier */
export function earlierPanel(earlier) {
  const { defect, picture, box } = earlier;
  const shown = box ? "The dashed box is where it should be." : picture ? "Its place is somewhere in the new picture."
    : "No new picture is known to show its place. Look through them under the picture.";
  return [
    h("h2", null, refTitle(defect), h("span.verdict", null, tag(earlier.answered ? earlier.state : "unreviewed", stateWords({ defect, earlier })))),
    h("p.notice", null, `This defect is open, and nothing was flagged for it this time. ${shown} If you see it, draw a box round it.`),
    h("dl.facts", null,
      h("dt", null, "Place"), h("dd", null, placeWords(defect)),
      h("dt", null, "Grade"), h("dd", null, gradeChip(defect), !defect.severity && " suggested"),
      h("dt", null, "Seen"), h("dd", null, facts(day(defect.utc_s), defect.size)),
      defect.note && [h("dt", null, "Note"), h("dd", null, defect.note)]),
    actionField(defect),
    editLog(defect),
  ];
}

/** @param {SidePicture} side */
export function sidePanel({ side, picture, checked }) {
  const { sides, checked_by_inspector } = review();
  return [
    h("h2", null, sentence(side), h("span.verdict", null, tag(checked ? "checked" : "unreviewed", checked ? "checked" : "to check"))),
    !picture && h("p.notice", null, "No picture is known to show this side. Choose one that does, under the picture."),
    h("p", null, "The software misses some damage. Look over this whole side, and draw a box round any that it has missed."),
    h("p.quiet", null, checked_by_inspector ? "You have signed this inspection off."
      : `${sides.filter((one) => one.checked).length} of ${sides.length} checked. A turbine is green only once every side is.`),
  ];
}
