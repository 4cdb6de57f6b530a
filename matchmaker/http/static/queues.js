// A card for each queue: its figures, who waits, and how it has been doing.

import { barChart, lineChart } from "./charts.js";
import { html } from "./dom.js";
import { clock, compact, count, duration, number } from "./format.js";
import { badge, card, code, empty, figures, heading, muted } from "./parts.js";

const NO_HISTORY = "No history yet. Workers record it while they run.";

export function queues({ status, trends, distributions, ladders }, seconds) {
  if (!status.queues.length && !ladders.length) {
    return card(empty("This realm has no queues. Create them with ", code("matchmaker apply FILE"), "."));
  }
  const span = timeAxis(trends, status.at, seconds);
  return status.queues.map((queue) => {
    const { periods = [], overall = null } = trends[queue.name] ?? {};
    const charts = [ratings(distributions[queue.name]), waits(periods, span), rate(periods, span)];
    return card(
      heading(queue.name, badge(queue.state), totals(queue, overall)),
      html("div", { class: "charts" }, charts),
    );
  });
}

// A young realm's axis covers only the minutes that have history.
function timeAxis(trends, now, seconds) {
  const first = Math.min(now, ...Object.values(trends).map((trend) => trend.overall?.start ?? now));
  const minutes = Math.min(seconds / 60, Math.max(1, Math.ceil((now - first) / 60)));
  return { from: now - minutes * 60, to: now, ends: [`${minutes} min ago`, "now"] };
}

function totals(queue, overall) {
  return figures([
    ["waiting", number(queue.waiting)],
    queue.held > 0 && ["held", number(queue.held)],
    ["oldest", duration(queue.oldest_wait)],
    ["median wait (est.)", duration(overall?.wait_p50)],
    ["human matches in all", number(queue.human_matches)],
    queue.bot_matches > 0 && ["with bots", number(queue.bot_matches)],
    queue.expired > 0 && ["expired", number(queue.expired)],
    queue.placement_failures > 0 && ["not placed", number(queue.placement_failures)],
  ]);
}

function ratings({ start = 0, width = 1, counts = [], below = 0, above = 0, estimated = false } = {}) {
  const edge = (index) => start + index * width;
  const outliers = (n, side) => (n ? ` (${number(n)} ${side})` : "");
  return barChart({
    title: "Waiting by rating",
    legend: estimated && muted("estimated from a sample"),
    nothing: !counts.length && "Nobody is waiting.",
    counts,
    axis: compact,
    ends: [edge(0) + outliers(below, "lower"), edge(counts.length) + outliers(above, "higher")],
    describe: (n, index) => `${edge(index)} to ${edge(index + 1) - 1}: ${count(n, "ticket")}`,
  });
}

function waits(periods, span) {
  const matched = periods.some((period) => period.wait_p50 != null);
  return lineChart({
    ...span,
    title: "Wait, estimated",
    nothing: periods.length ? !matched && "No match between humans in this time." : NO_HISTORY,
    periods,
    series: [
      { field: "wait_p95", label: "p95", tone: "warm" },
      { field: "wait_p50", label: "median", tone: "info" },
    ],
    least: 1,
    axis: (seconds) => `${number(seconds)} s`,
    describe: (p) => `${clock(p.end)}: median ${duration(p.wait_p50)}, p95 ${duration(p.wait_p95)}`,
  });
}

function rate(periods, span) {
  const bots = periods.some((period) => period.bot_per_minute > 0);
  return lineChart({
    ...span,
    title: "Matches a minute",
    nothing: !periods.length && NO_HISTORY,
    periods,
    series: [
      { field: "human_per_minute", label: "human", tone: "good" },
      ...(bots ? [{ field: "bot_per_minute", label: "with bots", tone: "bot" }] : []),
    ],
    least: 2,
    axis: compact,
    describe: (p) =>
      `${clock(p.end)}: ${number(p.human_per_minute)} human, ${number(p.bot_per_minute)} with bots; ` +
      `${number(p.waiting)} waiting`,
  });
}
