// Line, step and bar charts. The drawing stretches to its box; labels are HTML, so that they keep their size.

import { html, svg } from "./dom.js";
import "./reading.js";

const SIZE = 1000;
const BAR_GAP = 0.14;
const STEP_MARGIN = 0.03;
// The share of the width that a mark's label needs.
const LABEL_WIDTH = 0.33;

function roundTop(highest) {
  const power = 10 ** Math.floor(Math.log10(highest));
  return [1, 2, 4, 6, 8, 10].map((digit) => digit * power).find((top) => top >= highest);
}

const upright = (share, attributes, ...children) =>
  svg("line", { x1: `${100 * share}%`, x2: `${100 * share}%`, y1: 0, y2: "100%", ...attributes }, children);

// Each of `events` has a `share` of the width, a `label`, a `tone` and a `text`. Every one gets its line, but of
// those that are close together only one has its label, with a count of the others: the latest, and an
// operator's before the automatic ones, which have a `tone`.
function flags(events) {
  const groups = [];
  for (const event of events.toSorted((a, b) => Boolean(a.tone) - Boolean(b.tone) || b.at - a.at)) {
    const near = groups.find(([labelled]) => Math.abs(labelled.share - event.share) < LABEL_WIDTH);
    if (near) near.push(event);
    else groups.push([event]);
  }
  const flag = ({ share, label, tone = "" }, index, group) =>
    svg(
      "g",
      { class: `flag ${tone}` },
      upright(share),
      index === 0 && svg("text", { x: `${100 * share}%`, y: -3 }, label, group.length > 1 && ` +${group.length - 1}`),
    );
  return groups.map((group) => group.map(flag));
}

// The places that reading.js stops at, each with a `key`, a `share` and a `text`. An event is read out with the
// nearest, since a finger cannot hit a line.
function withEvents(stops, events) {
  const texts = stops.map(({ text }) => [text]);
  for (const event of events) {
    const away = stops.map(({ share }) => Math.abs(share - event.share));
    texts[away.indexOf(Math.min(...away))]?.push(event.text);
  }
  return stops.map((stop, index) => ({ ...stop, text: texts[index].join("\n") }));
}

function frame({ title, legend, axis, ends, top, bottom = 0, marks, stops, events = [], nothing }) {
  const grid = [0, SIZE / 2, SIZE].map((y) => svg("line", { class: "grid", x1: 0, x2: SIZE, y1: y, y2: y }));
  const box = { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none" };
  const labels = (side, texts) =>
    html(
      "div",
      { class: side },
      texts.map((text) => html("span", {}, text)),
    );
  const scale = [top, (top + bottom) / 2, bottom];
  const told = withEvents(stops, events);
  const stop = ({ key, share, text }) => upright(share, { class: "stop", "data-key": key }, svg("desc", {}, text));
  const slider = {
    role: "slider",
    tabindex: 0,
    "aria-label": title,
    "aria-valuemin": 0,
    "aria-valuemax": told.length - 1,
    "aria-valuenow": told.length - 1,
    "aria-valuetext": told.at(-1)?.text,
  };
  const plot = () => [
    labels("y", scale.map(axis)),
    svg("svg", box, grid, marks),
    // Not stretched, since it has text.
    svg("svg", {}, flags(events), told.map(stop)),
    labels("x", ends),
    html("div", { class: "readout" }),
  ];
  return html(
    "figure",
    {},
    html("figcaption", {}, html("span", {}, title), html("div", {}, legend)),
    nothing ? html("p", { class: "empty" }, nothing) : html("div", { class: "plot", ...slider }, plot()),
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
  const stops = periods.map((period) => ({ key: period.start, share: x(period.end) / SIZE, text: describe(period) }));
  const lines = series.map((one) => runs(periods, one.field).map((run) => draw(run, one)));
  const legend = series.map(({ label, tone }) => html("span", { class: `key ${tone}` }, label));
  return frame({ ...rest, top, legend, marks: lines, stops });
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
  const dot = (point) => svg("path", { class: "dot", d: `M${x(point.at)} ${y(point.after)}h0` });
  const stops = points.map((point, key) => ({ key, share: x(point.at) / SIZE, text: describe(point) }));
  const marks = svg("g", { class: "info" }, svg("path", { class: "line", d: line }), points.map(dot));
  return frame({ ...rest, top, bottom, marks, stops });
}

export function barChart({ counts, describe, ...rest }) {
  const top = roundTop(Math.max(2, ...counts));
  const slot = SIZE / counts.length;
  const bar = (value, index) => {
    const height = (SIZE * value) / top;
    const box = { x: slot * (index + BAR_GAP / 2), width: slot * (1 - BAR_GAP), y: SIZE - height, height };
    return svg("rect", { class: "bar info", ...box });
  };
  const stops = counts.map((value, key) => ({ key, share: (key + 0.5) / counts.length, text: describe(value, key) }));
  return frame({ ...rest, top, marks: counts.map(bar), stops });
}
