// The banner, the camera's picture and the checks before take-off, or a replay's controls in their place.
import { $, h, render, setText } from "./dom.js";
import { clock } from "./parts.js";
import { send, store } from "./store.js";
import { setAlarm, soundIsOn } from "./sound.js";

const SPEEDS = [0.5, 1, 2, 4, 8];
let draggedTo = null;

export function drawBanner({ level, title, detail }, notice) {
  document.body.dataset.level = level;
  document.title = title ? `${title} · hubwatch` : "hubwatch";
  $("#banner").hidden = !title;
  setText($("#title"), title);
  setText($("#detail"), detail);
  $("#notice").hidden = !notice;
  setText($("#notice"), notice ?? "");
  // An old picture is never left on show.
  setText($("#cover"), level === "alarm" || level === "waiting" ? title : "");
  $("#lead").hidden = level !== "done";
  if (store.mode === "live") setAlarm(level === "alarm" ? title : null);
}

export function drawReadiness({ checks, figures, playback }) {
  render($("#readiness"), playback ? controls(playback) : checks.length > 0 && checklist(checks),
    h("details#health", null, h("summary", null, "All health figures"),
      h("dl#figures", null, figures.map(([name, text]) => [h("dt", null, name), h("dd", null, text)]))));
}

function checklist(checks) {
  const all = [...checks, { name: "Sound", ok: soundIsOn(), text: soundIsOn() ? "On" : "Tap the page" }];
  const faults = all.filter(({ ok }) => !ok).map(({ name }) => name.toLowerCase());
  return [
    h("h2#ready", { class: !faults.length && "ok" }, faults.length ? `Not ready: ${faults.join(", ")}` : "All ready"),
    faults.length > 0 && h("p#faults", null, [...new Set(all.filter(({ ok }) => !ok).map(({ text }) => text))].join(" · ")),
    h("ul#checks", null, all.map(({ name, ok, text }) => h("li", { class: ok && "ok" }, h("b", null, name), text))),
  ];
}

function controls({ position_s, duration_s, speed, paused, findings_s }) {
  const at = draggedTo ?? position_s;
  const seek = async ({ target }) => {
    await send("replay", { position_s: Number(target.value) });
    draggedTo = null;
  };
  return h("div#playback", null,
    h("button.primary", { onclick: () => send("replay", { paused: !paused }) }, paused ? "Play" : "Pause"),
    h("div.timeline", null,
      h("input", {
        type: "range", "aria-label": "Time into the replay", min: 0, max: duration_s, step: "any", value: String(at),
        oninput: ({ target }) => (draggedTo = Number(target.value)), onchange: seek,
      }),
      findings_s.map((seconds) => h("i", { title: "A finding", style: `left:${(100 * seconds) / duration_s}%` }))),
    h("output", null, `${clock(at)} of ${clock(duration_s)}`),
    h("div.row", { role: "group", "aria-label": "Speed" }, SPEEDS.map((each) => h("button", {
      "aria-pressed": each === speed, onclick: () => send("replay", { speed: each }),
    }, `${each}×`))));
}

/** The picture is decoded out of sight, so that it and its outline change in the same paint. */
export async function drawPicture({ jpeg, width, height, outline, roots, caption }) {
  const image = Object.assign(new Image(), { id: "preview", alt: $("#preview").alt, hidden: !jpeg });
  if (jpeg) {
    await new Promise((resolve) => {
      image.onload = image.onerror = resolve;
      image.src = `data:image/jpeg;base64,${jpeg}`;
    });
  }
  $("#preview").replaceWith(image);
  $("#overlay").setAttribute("viewBox", `0 0 ${width} ${height}`);
  for (const path of $("#overlay").children) path.setAttribute("d", path.id.startsWith("roots") ? roots : outline);
  setText($("#caption"), caption);
}
