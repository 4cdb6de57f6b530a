// A queue's charts: who waits, and its waits, match quality and rates, with each change to its rules.

import { barChart, lineChart } from "../charts.js";
import { html } from "../dom.js";
import { clock, compact, count, duration, number, scale } from "../format.js";
import { muted } from "../parts.js";

const NO_HISTORY = "No history yet. Workers record it while they run.";
const NO_MATCH = "No match between humans in this time.";
// The last bound of the histogram of waits, which stands for anything longer.
const LONGEST_WAIT = 600;
const CHANGES_TOLD = 3;
const MARKS = { pause: "paused", drain: "drained", resume: "resumed", clear_queue: "cleared" };

export const estimatedWait = (seconds) => (seconds >= LONGEST_WAIT ? "10 min or more" : duration(seconds));

export function trendCharts(name, overview, seconds, { all = false } = {}) {
  const periods = overview.trends[name]?.periods ?? [];
  const span = { periods, ...timeAxis(name, overview, seconds, periods) };
  const rated = !overview.unrated.includes(name);
  return html(
    "div",
    { class: "charts" },
    depth(span),
    waits(span),
    rated && spreads(span),
    rated && all && has(periods, "imbalance") && odds(span),
    all && has(periods, "window_scale") && scales(span),
    rates(span),
    departures(span),
    rated && ratings(overview.distributions[name]),
  );
}

const has = (periods, field) => periods.some((period) => period[field] != null);
const unlessMatched = (periods, field) => (periods.length ? !has(periods, field) && NO_MATCH : NO_HISTORY);

// A young realm's axis covers only the minutes that have history.
function timeAxis(name, { trends, versions, marks, status: { at: now } }, seconds, periods) {
  const first = Math.min(now, ...Object.values(trends).map((trend) => trend.overall?.start ?? now));
  const minutes = Math.min(seconds / 60, Math.max(1, Math.ceil((now - first) / 60)));
  const from = now - minutes * 60;
  const applied = versions.map(({ version, at, by, changes }) => ({
    at,
    label: `v${version}`,
    text: [
      `Configuration ${version}, at ${clock(at)}${by && ` by ${by}`}`,
      ...changes.slice(0, CHANGES_TOLD),
      ...(changes.length > CHANGES_TOLD ? [`and ${changes.length - CHANGES_TOLD} more`] : []),
    ].join("\n"),
  }));
  const adjusted = periods
    .filter((period) => period.adjusted_from != null)
    .map(({ end, adjusted_from: before, window_scale: after }) => ({
      at: end,
      label: after > before ? "▲" : "▼",
      tone: "warm",
      text: `Patience ${after > before ? "rose" : "fell"} from ${scale(before)} to ${scale(after)}`,
    }));
  const switched = marks
    .filter(({ queue }) => queue === name)
    .map(({ at, action }) => ({ at, label: MARKS[action], text: `The queue was ${MARKS[action]} at ${clock(at)}` }));
  const placed = (event) => ({ ...event, share: Math.min(1, (event.at - from) / (now - from)) });
  return {
    from,
    to: now,
    ends: [`${minutes} min ago`, "now"],
    events: [...applied, ...adjusted, ...switched].filter(({ at }) => at >= from).map(placed),
  };
}

function waits(span) {
  return lineChart({
    ...span,
    title: "Wait, estimated",
    nothing: unlessMatched(span.periods, "wait_p50"),
    series: [
      { field: "wait_p95", label: "p95", tone: "warm" },
      { field: "wait_p50", label: "median", tone: "info" },
    ],
    least: 1,
    axis: (seconds) => `${number(seconds)} s`,
    describe: (p) => `${clock(p.end)}: median ${estimatedWait(p.wait_p50)}, p95 ${estimatedWait(p.wait_p95)}`,
  });
}

function spreads(span) {
  // The two differ when there are parties: a ticket has one rating for all its players.
  const parties = span.periods.some((p) => p.player_spread != null && Math.abs(p.player_spread - p.spread) >= 1);
  return lineChart({
    ...span,
    title: "Match quality: mean rating spread",
    nothing: unlessMatched(span.periods, "spread"),
    series: [
      ...(parties ? [{ field: "player_spread", label: "between players", tone: "warm" }] : []),
      { field: "spread", label: parties ? "between tickets" : "lower is closer", tone: "bot" },
    ],
    least: 10,
    axis: compact,
    describe: (p) =>
      `${clock(p.end)}: ${number(p.spread)} points${parties ? `; ${number(p.player_spread)} between players` : ""}`,
  });
}

function odds(span) {
  const points = (share) => (share == null ? null : 100 * share);
  return lineChart({
    ...span,
    title: "Match quality: mean imbalance",
    series: [{ field: "imbalance", label: "10 is a match of 60% to 40%", tone: "bot" }],
    least: 0.02,
    axis: (share) => number(points(share)),
    describe: (p) => `${clock(p.end)}: ${number(points(p.imbalance))}`,
  });
}

function scales(span) {
  return lineChart({
    ...span,
    title: "Patience, as target_wait scales it",
    series: [{ field: "window_scale", label: "×1 is what the traffic suggests", tone: "warm" }],
    least: 2,
    axis: scale,
    describe: (p) => `${clock(p.end)}: ${scale(p.window_scale)}`,
  });
}

function depth(span) {
  return lineChart({
    ...span,
    title: "Tickets waiting",
    nothing: !span.periods.length && NO_HISTORY,
    series: [{ field: "waiting", label: "in the queue", tone: "info" }],
    least: 2,
    axis: compact,
    describe: (p) => `${clock(p.end)}: ${number(p.waiting)} waiting`,
  });
}

const happened = (span, ...series) => series.filter(({ field }) => span.periods.some((period) => period[field] > 0));

function perMinute(span, title, series) {
  return lineChart({
    ...span,
    title,
    nothing: !span.periods.length && NO_HISTORY,
    series,
    least: 2,
    axis: compact,
    describe: (p) => `${clock(p.end)}: ${series.map(({ field, label }) => `${number(p[field])} ${label}`).join(", ")}`,
  });
}

function rates(span) {
  const bots = happened(span, { field: "bot_per_minute", label: "with bots", tone: "bot" });
  return perMinute(span, "Matches a minute", [{ field: "human_per_minute", label: "human", tone: "good" }, ...bots]);
}

// On a scale of their own, since one cleared queue would flatten the matches' line.
function departures(span) {
  const series = happened(
    span,
    { field: "cancelled_per_minute", label: "tickets cancelled", tone: "warn" },
    { field: "expired_per_minute", label: "tickets expired", tone: "bad" },
  );
  return series.length > 0 && perMinute(span, "Left unmatched, each minute", series);
}

function ratings({ start = 0, width = 1, counts = [], below = 0, above = 0, estimated = false } = {}) {
  const edge = (index) => start + index * width;
  const outliers = (n, side) => (n ? ` (${number(n)} ${side})` : "");
  return barChart({
    title: "Waiting now, by rating",
    legend: estimated && muted("estimated from a sample"),
    nothing: !counts.length && "Nobody is waiting.",
    counts,
    axis: compact,
    ends: [edge(0) + outliers(below, "lower"), edge(counts.length) + outliers(above, "higher")],
    describe: (n, index) => `${edge(index)} to ${edge(index + 1) - 1}: ${count(n, "ticket")}`,
  });
}
