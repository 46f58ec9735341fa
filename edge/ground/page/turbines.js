// The farm: a row for each visit, and for each listed turbine that has none.
import { deletedList } from "./checked/inspection.js";
import { gradeChip } from "./checked/labels.js";
import { $, h, render } from "./dom.js";
import { count, day, facts, resultTag, tag } from "./parts.js";
import { go, redraw, store } from "./store.js";

const ROWS_AT_ONCE = 250;
const FILTERS = {
  "Turbines": (row) => row.is_latest,
  "To review": (row) => row.waits,
  "No grade": (row) => row.is_latest && row.ungraded > 0,
  "New or grown": (row) => row.new + row.grown > 0,
  "Fly again": (row) => row.fly_again,
  "Not flown": (row) => row.result === "not_flown",
  "All inspections": (row) => row.id,
};
const choice = { filter: "Turbines", search: "", byName: false, rows: ROWS_AT_ONCE };

function choose(change) {
  Object.assign(choice, { rows: ROWS_AT_ONCE }, change);
  redraw();
}

export function drawTurbines({ visits, not_flown, problems, deleted }) {
  const unflown = { result: "not_flown", result_words: "Not flown", is_latest: true, shortfalls: [], doubts: [] };
  const all = [...visits, ...not_flown.map((name) => ({ name, ...unflown }))];
  const search = choice.search.trim().toLowerCase();
  const rows = all.filter((row) => FILTERS[choice.filter](row) && row.name.toLowerCase().includes(search));
  const rank = (row) => store.words.results.indexOf(row.result);
  if (choice.byName) rows.sort((one, other) => one.name.localeCompare(other.name, [], { numeric: true }));
  else rows.sort((one, other) => (other.grade ?? 0) - (one.grade ?? 0) || rank(one) - rank(other));

  render($("#turbines"),
    h("div.filters", null, Object.entries(FILTERS).map(([filter, passes]) => h("button", {
      "aria-pressed": filter === choice.filter, onclick: () => choose({ filter }),
    }, h("b", null, String(all.filter(passes).length)), filter))),
    problems.length > 0 && h("details.problems", { open: problems.length < 4 },
      h("summary", null, h("b", null, `${count(problems.length, "file")} could not be read to the end`)),
      h("ul", null, problems.map(({ path, reason }) => h("li", null, reason.includes(path) ? reason : `${path}: ${reason}`)))),
    h("div.row", null,
      h("input", { type: "search", "aria-label": "Find a turbine", placeholder: "Find a turbine", value: choice.search,
        oninput: ({ target }) => choose({ search: target.value }) }),
      h("button", { "aria-pressed": !choice.byName, onclick: () => choose({ byName: false }) }, "Worst first"),
      h("button", { "aria-pressed": choice.byName, onclick: () => choose({ byName: true }) }, "By name")),
    h("div.table", null,
      h("div.line.head", null, ["Turbine", "Date", "Result", "Defects", "What is missing"].map((name) => h("span", null, name))),
      rows.slice(0, choice.rows).map(drawRow),
      !rows.length && h("p.empty", null, all.length ? "No turbine matches." : "Nothing has been inspected yet.")),
    rows.length > choice.rows && h("button", { onclick: () => choose({ rows: choice.rows + ROWS_AT_ONCE }) },
      `Show more of the ${rows.length}`),
    deletedList(deleted));
}

function drawRow(row) {
  const missing = [...row.shortfalls.map(({ text }) => text), ...row.doubts].join(" ");
  return h("button.line", { key: row.id ?? row.name, disabled: !row.id, onclick: () => go({ view: "review", visit: row.id }) },
    h("b", null, row.name),
    h("span.quiet", null, row.id && day(row.utc_s)),
    h("span", null, row.grade && [gradeChip({ severity: row.grade_suggested ? null : row.grade, suggested_severity: row.grade }), " "], resultTag(row)),
    h("span", null,
      facts(...["confirmed", "unreviewed", "dismissed"].map((verdict) => row[verdict]
        && `${row[verdict]} ${verdict === "unreviewed" ? "to review" : verdict}`), row.earlier_open && `${row.earlier_open} open from before`, row.ungraded && `${row.ungraded} with no grade`),
      ["new", "grown"].map((change) => row[change] > 0 && [" ", tag(change, `${row[change]} ${change}`)]),
      row.changes_suggested > 0 && h("small", null, ` (${row.changes_suggested} suggested)`)),
    h("span.quiet", null, row.fly_again && [tag("fly_again", "Fly again"), " "], missing));
}
