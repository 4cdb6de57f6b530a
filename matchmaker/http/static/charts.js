// Line, step and bar charts. The drawing stretches to its box; labels are HTML, so that they keep their size.

import { html, svg } from "./dom.js";

const SIZE = 1000;
const BAR_GAP = 0.14;
const STEP_MARGIN = 0.03;

function roundTop(highest) {
  const power = 10 ** Math.floor(Math.log10(highest));
  return [1, 2, 4, 6, 8, 10].map((digit) => digit * power).find((top) => top >= highest);
}

// Each of `events` has a `share` of the width, a `label` and a `title`. They are not stretched, being text.
function flags(events) {
  const flag = ({ share, label, title }) => {
    const x = `${100 * share}%`;
    const line = svg("line", { x1: x, x2: x, y1: 0, y2: "100%" });
    return svg("g", { class: "flag" }, svg("title", {}, title), line, svg("text", { x, y: -3 }, label));
  };
  return svg("svg", { class: "flags", "aria-hidden": true }, events.map(flag));
}

function frame({ title, legend, axis, ends, top, bottom = 0, marks, events = [], nothing }) {
  const grid = [0, SIZE / 2, SIZE].map((y) => svg("line", { class: "grid", x1: 0, x2: SIZE, y1: y, y2: y }));
  const box = { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none", role: "img", "aria-label": title };
  const labels = (side, texts) =>
    html(
      "div",
      { class: side },
      texts.map((text) => html("span", {}, text)),
    );
  const scale = [top, (top + bottom) / 2, bottom];
  const plot = () => [labels("y", scale.map(axis)), svg("svg", box, grid, marks), flags(events), labels("x", ends)];
  return html(
    "figure",
    {},
    html("figcaption", {}, html("span", {}, title), html("div", {}, legend)),
    nothing ? html("p", { class: "empty" }, nothing) : html("div", { class: "plot" }, plot()),
  );
}

// Stretches of periods that touch and have a value. A gap in the data stays a gap in the line.
function runs(periods, field) {
  const found = [];
  for (const period of periods.filter((period) => period[field] != null)) {
    if (found.at(-1)?.at(-1).end === period.start) found.at(-1).push(period);
    else found.push([period]);
  }
  return found;
}

// Each of `series` has a `field` of the periods, a `label` and a `tone`.
export function lineChart({ periods, series, from, to, least, describe, ...rest }) {
  const top = roundTop(Math.max(least, ...series.flatMap(({ field }) => periods.map((period) => period[field] ?? 0))));
  const x = (at) => Math.max(0, Math.round((SIZE * (at - from)) / (to - from)));
  const y = (value) => Math.round(SIZE * (1 - value / top));
  const draw = (run, { field, tone }) => {
    const points = run.map((period) => `${x(period.end)} ${y(period[field])}`);
    const line = `M${x(run[0].start)} ${y(run[0][field])}L${points.join("L")}`;
    const area = `${line}V${SIZE}H${x(run[0].start)}Z`;
    return svg("g", { class: tone }, svg("path", { class: "area", d: area }), svg("path", { class: "line", d: line }));
  };
  const hint = (period) => {
    const box = { class: "hint", x: x(period.start), width: x(period.end) - x(period.start), height: SIZE };
    return svg("rect", box, svg("title", {}, describe(period)));
  };
  const lines = series.map((one) => runs(periods, one.field).map((run) => draw(run, one)));
  const legend = series.map(({ label, tone }) => html("span", { class: `key ${tone}` }, label));
  return frame({ ...rest, top, legend, marks: [lines, periods.map(hint)] });
}

// A value that holds from each of `points` (`at`, `before`, `after`; oldest first) to the next.
export function stepChart({ points, describe, ...rest }) {
  const values = points.flatMap(({ before, after }) => [before, after]);
  const unit = roundTop(Math.max(10, (Math.max(...values) - Math.min(...values)) / 4));
  const bottom = Math.floor(Math.min(...values) / unit) * unit;
  const top = Math.max(bottom + unit, Math.ceil(Math.max(...values) / unit) * unit);
  const [from, to] = [points[0].at, points.at(-1).at];
  const x = (at) =>
    Math.round(SIZE * (STEP_MARGIN + (1 - 2 * STEP_MARGIN) * (to > from ? (at - from) / (to - from) : 0.5)));
  const y = (value) => Math.round((SIZE * (top - value)) / (top - bottom));
  const line = `M0 ${y(points[0].before)}${points.map(({ at, after }) => `H${x(at)}V${y(after)}`).join("")}H${SIZE}`;
  const dot = (point) =>
    svg("path", { class: "dot", d: `M${x(point.at)} ${y(point.after)}h0` }, svg("title", {}, describe(point)));
  const marks = svg("g", { class: "info" }, svg("path", { class: "line", d: line }), points.map(dot));
  return frame({ ...rest, top, bottom, marks });
}

export function barChart({ counts, describe, ...rest }) {
  const top = roundTop(Math.max(2, ...counts));
  const slot = SIZE / counts.length;
  const bar = (value, index) => {
    const height = (SIZE * value) / top;
    const box = { x: slot * (index + BAR_GAP / 2), width: slot * (1 - BAR_GAP), y: SIZE - height, height };
    return svg("rect", { class: "bar info", ...box }, svg("title", {}, describe(value, index)));
  };
  return frame({ ...rest, top, marks: counts.map(bar) });
}
