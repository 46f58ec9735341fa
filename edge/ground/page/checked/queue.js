// An inspection's queue: its findings and its open earlier defects, worst first, and then each side to sign off.
import { go, show, store } from "../store.js";

/** @type {Record<string, (one: PageDefect, other: PageDefect) => number>} Ties keep the logbook's order. */
export const SORTS = {
  "Worst first": (one, other) => Number(one.verdict === "dismissed") - Number(other.verdict === "dismissed") || other.grade - one.grade,
  "Likeliest first": (one, other) => (other.score ?? 1) - (one.score ?? 1),
  "By kind": (one, other) => one.name.localeCompare(other.name),
  "By ref": (one, other) => one.number - other.number,
};
/** @type {Record<string, (item: Item) => boolean | undefined>} */
const FILTERS = {
  "All": ({ defect }) => !defect?.faint,
  "To review": ({ waits }) => waits,
  "Confirmed": ({ defect }) => defect?.verdict === "confirmed",
  "No grade": ({ defect, earlier }) => defect && !earlier && lacksGrade(defect),
  "New or grown": ({ defect, earlier }) => !earlier && (defect?.change === "new" || defect?.change === "grown"),
  "Dismissed": ({ defect }) => defect?.verdict === "dismissed",
  "Faint marks": ({ defect }) => defect?.faint,
};

/** @type {{ sort: string, filter: string, inspection: string, keys: string[] }} `keys` is the order last shown. */
export const choice = JSON.parse(sessionStorage.queue ?? '{"sort": "Worst first", "filter": "All", "inspection": "", "keys": []}');

export const lacksGrade = (/** @type {PageDefect} */ defect) => defect.verdict === "confirmed" && defect.state === "open" && !defect.severity;
export const review = () => /** @type {ReviewView} */ (store.content);

/** @returns {Item[]} */
export function allItems() {
  const { earlier, defects, faint, sides } = review();
  return [
    ...earlier.map((one) => ({ key: one.defect.id, defect: one.defect, earlier: one, waits: !one.answered })),
    ...[...defects, ...faint].map((defect) => ({ key: defect.id, defect, waits: defect.waits })),
    ...sides.map((side) => ({ key: side.side, side, waits: !side.checked })),
  ];
}

/** The fixed ones, and one for each kind that is present or chosen. */
export function filters() {
  const kinds = [...review().defects.map(({ name }) => name), choice.filter].filter((name) => !(name in FILTERS)).sort();
  /** @type {(name: string) => [string, (item: Item) => boolean]} */
  const ofKind = (name) => [name, ({ defect }) => defect?.name === name && !defect.faint];
  return { ...FILTERS, ...Object.fromEntries(kinds.map(ofKind)) };
}

/** The address may name any of a defect's sightings, which outlasts a merge. */
export function openItem() {
  const wanted = store.place.defect;
  return allItems().find(({ key, defect }) => key === wanted || defect?.sightings.some(({ id }) => id === wanted));
}

export const open = (/** @type {{ key: string } | undefined} */ item) => show({ defect: item?.key ?? null, picture: null });

/** What has been passed or answered keeps its place, and only what waits ahead is ranked again. */
export function queue() {
  if (choice.inspection !== review().id) Object.assign(choice, { inspection: review().id, keys: [] });
  const [shown, passes] = [new Set(choice.keys), filters()[choice.filter]];
  const items = allItems().filter((item) => shown.has(item.key) || passes(item));
  const ranked = items.flatMap((item) => (item.defect ? [{ ...item, defect: item.defect }] : []))
    .sort((one, other) => SORTS[choice.sort](one.defect, other.defect));
  const byKey = new Map(ranked.map((item) => [item.key, item]));
  const before = choice.keys.flatMap((key) => byKey.get(key) ?? []);
  const at = positionIn(before);
  const fixed = new Set(before.filter((item, index) => index <= at || !item.waits));
  const moving = ranked.filter((item) => !fixed.has(item));
  const order = [...before.flatMap((item) => (fixed.has(item) ? item : moving.splice(0, 1))), ...moving, ...items.filter(({ side }) => side)];
  choice.keys = order.map(({ key }) => key);
  sessionStorage.queue = JSON.stringify(choice);
  return order;
}

/** @param {{ sort?: string, filter?: string }} change */
export function choose(change) {
  Object.assign(choice, change, { keys: [] });
  const items = queue();
  open(items.find(({ waits }) => waits) ?? items[0]);
}

/** @param {Item[]} items */
export function positionIn(items) {
  const key = openItem()?.key;
  return items.findIndex((item) => item.key === key);
}

/** To the item before or after. The inspection itself comes before its first. @param {number} by */
export function step(by) {
  const items = queue();
  const index = positionIn(items) + by;
  if (index < items.length) open(items[index]);
}

/** A filter never hides the last of what waits. */
export function openFirstWaiting() {
  const first = queue().find(({ waits }) => waits);
  if (first || !allItems().some(({ waits }) => waits)) open(first);
  else choose({ filter: "All" });
}

export const startReview = (/** @type {string} */ visit) => go({ view: "review", visit, defect: "first" });

/**
 * Once the open item is answered, opens the next that waits, in this inspection or the next.
 * @param {Promise<object | null>} saved
 */
export async function moveOn(saved) {
  const [{ id }, items] = [review(), queue()];
  open([...items.slice(positionIn(items) + 1), ...items].find(({ waits }) => waits));
  if (!(await saved) || store.place.visit !== id || openItem()) return;
  const { following } = review();
  if (following && !allItems().some(({ waits }) => waits)) startReview(following);
}
