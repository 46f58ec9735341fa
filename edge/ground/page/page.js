// Asks for the station's state in a loop. Nothing queues up on slow Wi-Fi, and, as the station paces
// the loop, a browser that slows a hidden tab's timers does not delay the alarm.
import { outboxMessages, sendWaitingEdits } from "./checked/outbox.js";
import { startReview as reviewVisit } from "./checked/queue.js";
import { $, h, render } from "./dom.js";
import { drawFlight } from "./flight.js";
import { showKeys } from "./keys.js";
import { drawBanner, drawPicture, drawReadiness } from "./live.js";
import { noteProblems, saveNotes } from "./notes.js";
import { retryImages } from "./parts.js";
import { drawReview } from "./review.js";
import { closeSheet } from "./sheet.js";
import { chime } from "./sound.js";
import { address, ask, go, inTurn, onRedraw, read, reason, redo, redraw, store, undo } from "./store.js";
import { drawTurbines } from "./turbines.js";

const LOST_LIVE_MS = 1500;
const LOST_OTHERWISE_MS = 8000;
const GIVE_UP_MS = 6000;
const RETRY_MS = 300;
const VIEWS = { flight: drawFlight, turbines: drawTurbines, review: drawReview };
const held = { picture: "", revision: "", findings: Infinity };
let isFlying = true;
let isReading = false;
let watchdog;
let refusal = null;

const lostAfterMs = () => (isFlying ? LOST_LIVE_MS : LOST_OTHERWISE_MS);

function placeInAddress() {
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const views = store.mode === "desk" ? ["turbines", "review"] : Object.keys(VIEWS);
  return views.includes(place.view) ? place : { view: views[0] };
}

function drawTabs() {
  const { mode, place, tally, done, undone, lastEdit } = store;
  const tab = (view, name) => h("button.tab", { "aria-current": place.view === view, onclick: () => go({ view }) }, name);
  const startReview = () => (tally.first ? reviewVisit(tally.first) : go({ view: "flight" }));
  render($("#tabs"),
    h("b.brand", null, "hubwatch"),
    mode !== "desk" && tab("flight", mode === "live" ? "Flight" : "Replay"),
    tab("turbines", "Turbines"),
    tally.to_review > 0 && h("button#news", { onclick: startReview }, `${tally.to_review} to review`),
    !tally.to_review && tally.to_sign > 0 && mode !== "live" && h("button#news", { onclick: startReview }, `${tally.to_sign} to sign off`),
    h("span#last-edit", { role: "status" }, lastEdit),
    undone.length > 0 && h("button.wide", { onclick: redo }, "Redo"),
    done.length > 0 && h("button", { title: done.at(-1).words, onclick: undo }, "Undo"),
    place.view === "review" && h("button.wide", { onclick: showKeys }, "Keys"),
    h("a.button", { href: "report", target: "_blank" }, "Report"));
}

function drawMessages() {
  const onclick = () => {
    store.refusal = "";
    redraw();
  };
  render($("#messages"),
    store.refusal && h("div.message#refusal", { role: "alert" }, h("p", null, store.refusal), h("button", { onclick }, "Close")),
    outboxMessages(), noteProblems());
}

onRedraw(() => {
  drawMessages();
  if (!store.content) return;
  drawTabs();
  if ($(`#${store.place.view}`).hidden) {
    for (const view of Object.keys(VIEWS)) $(`#${view}`).hidden = view !== store.place.view;
    closeSheet();
    scrollTo(0, 0);
  }
  VIEWS[store.place.view](store.content);
});

/** Beside the loop, so that a long list never holds up an alarm. */
async function readView(revision) {
  isReading = true;
  try {
    await inTurn(() => read(store.content ? store.place : placeInAddress()));
    held.revision = revision;
  } catch (error) {
    if (error.status) store.refusal = reason(error);
    redraw();
  } finally {
    isReading = false;
  }
}

async function update() {
  const askedAt = performance.now();
  const state = await ask(address("state", { picture: held.picture }), { signal: AbortSignal.timeout(GIVE_UP_MS) });
  store.mode = document.body.dataset.mode = state.mode;
  isFlying = state.mode === "live" && state.banner.level !== "done";
  if (state.revision !== held.revision && !isReading) readView(state.revision);
  if (state.findings_heard > held.findings) chime();
  held.findings = state.findings_heard;
  if (state.picture) {
    await drawPicture(state.picture);
    held.picture = state.picture.key;
  }
  if (performance.now() - askedAt > lostAfterMs()) return; // too late to pass for live
  drawBanner(state.banner ?? { level: "none", title: "", detail: "" }, state.notice);
  if (state.banner) drawReadiness(state);
  sendWaitingEdits();
  saveNotes();
  retryImages();
  refusal = null;
  expectAnswer();
}

function expectAnswer() {
  clearTimeout(watchdog);
  watchdog = setTimeout(drawStationLost, lostAfterMs());
}

function drawStationLost() {
  const detail = refusal ?? "This page cannot reach edge ground. Is it running, and in Wi-Fi range?";
  if (isFlying) {
    drawBanner({ level: "alarm", title: "GROUND STATION LOST", detail });
    drawReadiness({ checks: [{ name: "Ground station", ok: false, text: "No answer" }], figures: [] });
  } else drawBanner({ level: "waiting", title: "Not connected", detail });
  expectAnswer();
}

const stayAwake = () => isFlying && navigator.wakeLock?.request().catch(() => {});
addEventListener("visibilitychange", stayAwake);
addEventListener("click", stayAwake, { once: true });
addEventListener("popstate", () => go(placeInAddress()));
// A sheet starts below the banner, whose height varies.
new ResizeObserver(() => document.body.style.setProperty("--top", `${$("#top").offsetHeight}px`)).observe($("#top"));

expectAnswer();
for (;;) {
  try {
    await update();
  } catch (error) {
    if (error.status) refusal = error.message;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
