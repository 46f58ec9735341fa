// A picture that can be panned, zoomed and drawn on. Rectangles are [x, y, width, height] in its own pixels.
import { $, h, render } from "./dom.js";
import { address } from "./store.js";

const MOST_ZOOM = 12;
const DWELL_MS = 900;
const SMALLEST_DRAG_PX = 6;
const element = $("#viewer");
const pointers = new Map();
let scene = null;
let aim = [0, 0, 1, 1];
let wantsOriginal = false;
let dwell;
let dragged = null;

/**
 * `next` has a `key`, a `picture` or a `sighting` or both, the `marks`, and `onDraw` while a box may be drawn.
 * A new key aims at the sighting, or else at the whole picture.
 */
export function showScene(next) {
  const isNew = next.key !== scene?.key;
  if (next.picture?.id !== scene?.picture?.id) wantsOriginal = false;
  scene = next;
  if (isNew) {
    aim = scene.aim ?? scene.sighting?.region ?? whole();
    wantsOriginal ||= scene.isInFull;
    // The evidence is already sharp, so a quick review never waits for 20 megapixels.
    clearTimeout(dwell);
    dwell = setTimeout(() => look(aim), DWELL_MS);
  }
  draw();
}

const whole = () => (scene.picture ? [0, 0, scene.picture.width, scene.picture.height] : scene.sighting?.region ?? aim);

function look(next) {
  [aim, wantsOriginal] = [next, true];
  draw();
}

export const toggleWhole = () => look((String(aim) === String(whole()) && (scene.aim ?? scene.sighting?.region)) || whole());

const scaleFor = ([, , width, height]) => Math.min(element.clientWidth / width, element.clientHeight / height);

function camera() {
  const scale = scaleFor(aim);
  const size = [element.clientWidth, element.clientHeight].map((px) => px / scale);
  const [x, y] = size.map((side, axis) => aim[axis] + (aim[axis + 2] - side) / 2);
  return { x, y, width: size[0], height: size[1], scale };
}

/** About a point of the screen, which then moves by `shift`. The picture's edge stops at the middle. */
export function zoom(factor, [atX, atY] = [element.clientWidth / 2, element.clientHeight / 2], shift = [0, 0]) {
  const { x, y, scale } = camera();
  const bounds = whole();
  const next = Math.min(Math.max(scale * factor, Math.min(scale, scaleFor(bounds))), Math.max(scale, MOST_ZOOM));
  const size = [element.clientWidth / next, element.clientHeight / next];
  const corner = [x + atX / scale - (atX + shift[0]) / next, y + atY / scale - (atY + shift[1]) / next];
  const within = (value, axis) => Math.min(Math.max(value + size[axis] / 2, bounds[axis]), bounds[axis] + bounds[axis + 2]);
  look([...corner.map((value, axis) => within(value, axis) - size[axis] / 2), ...size]);
}

function draw() {
  if (!scene || !element.clientWidth) return;
  const { picture, sighting, marks, onDraw } = scene;
  const { x, y, scale } = camera();
  const onScreen = ([left, top, width, height]) =>
    `left:${(left - x) * scale}px;top:${(top - y) * scale}px;width:${width * scale}px;height:${height * scale}px`;
  const layer = (name, id, rectangle, more) => h("img", {
    key: name + id, class: name, alt: "", draggable: "false", decoding: "async", src: address(name, { id }),
    style: onScreen(rectangle), ...more,
  });
  element.classList.toggle("drawing", Boolean(onDraw));
  render($("#layers"),
    picture?.has_view && layer("picture", picture.id, whole()),
    sighting && layer("evidence", sighting.id, sighting.region),
    picture?.is_photo && wantsOriginal && [
      layer("original", picture.id, whole(), { "data-optional": true }),
      h("p.reduced", null, "Reduced copy: the original photo is no longer where it was read."),
    ],
    !picture && !sighting && h("p.empty", null, "This inspection has no picture."));
  render($("#marks"),
    marks.map(({ key, box, number, verdict, isOpen, onclick }) => h("div.mark", { key, "aria-current": isOpen, "data-faint": verdict === "faint", style: onScreen(box) },
      h("button.number", { "data-state": verdict, tabindex: -1, onclick }, number))),
    dragged && h("div.mark.dragged", { style: onScreen(dragged.box) }));
}

function pointOf(event) {
  const { left, top } = element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

function pixelAt([atX, atY]) {
  const { x, y, scale } = camera();
  return [x + atX / scale, y + atY / scale];
}

element.onwheel = (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), pointOf(event));
};
element.ondblclick = (event) => zoom(2.5, pointOf(event));

element.onpointerdown = (event) => {
  if (event.button || event.target.tagName === "BUTTON") return;
  element.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, pointOf(event));
  const from = pixelAt(pointOf(event));
  dragged = scene.onDraw && pointers.size === 1 ? { from, box: [...from, 0, 0] } : null;
};

element.onpointermove = (event) => {
  const [before, now] = [pointers.get(event.pointerId), pointOf(event)];
  if (!before) return;
  pointers.set(event.pointerId, now);
  if (dragged) {
    const [from, to] = [dragged.from, pixelAt(now)];
    dragged.box = [...to.map((value, axis) => Math.min(value, from[axis])), ...to.map((value, axis) => Math.abs(value - from[axis]))];
    return draw();
  }
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  const apart = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]) || 1;
  const shift = now.map((value, axis) => (value - before[axis]) / pointers.size);
  zoom(other ? apart(now) / apart(before) : 1, before.map((value, axis) => (value + (other ?? before)[axis]) / 2), shift);
};

element.onpointerup = element.onpointercancel = (event) => {
  pointers.delete(event.pointerId);
  const box = dragged?.box;
  dragged = null;
  if (box && event.type === "pointerup" && Math.max(box[2], box[3]) * camera().scale >= SMALLEST_DRAG_PX) {
    scene.onDraw?.(box.map((value, index) => (index < 2 ? Math.round(value) : Math.ceil(value) || 1)));
  }
  draw();
};

new ResizeObserver(draw).observe(element);
