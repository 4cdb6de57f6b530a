// A card for each queue: its figures, and how it has been doing.

import { queueButtons } from "../actions/buttons.js";
import { html } from "../dom.js";
import { covered, duration, number, scale } from "../format.js";
import { badge, card, code, empty, figures, heading, link } from "../parts.js";
import { estimatedWait, trendCharts } from "./trends.js";

export function queues(overview, seconds) {
  const { status, ladders } = overview;
  if (!status.queues.length && !ladders.length) {
    if (status.redis === "realm_lost" || status.behind_history) return null;
    return card(empty("This realm has no queues. Create them with ", code("matchmaker apply FILE"), "."));
  }
  return status.queues.map((queue) =>
    card(
      heading(link("queue", queue.name), badge(queue.state), queueButtons(queue)),
      queueFigures(queue, overview),
      trendCharts(queue.name, overview, seconds),
    ),
  );
}

// In groups, each named for the time that it covers.
export function queueFigures(queue, { status, trends }) {
  const overall = trends[queue.name]?.overall;
  const group = (title, entries) => html("div", {}, html("span", {}, title), figures(entries));
  const ifAny = (label, total) => total > 0 && [label, number(total)];
  return html(
    "div",
    { class: "facts" },
    group("Now", [
      ["tickets waiting", number(queue.waiting)],
      queue.waiting_players !== queue.waiting && ["players on them", number(queue.waiting_players)],
      ifAny("tickets from other queues", queue.visiting),
      ifAny("held for a match", queue.held),
      ["longest wait", duration(queue.oldest_wait)],
      queue.target_p90 != null && [`patience, for a p90 of ${duration(queue.target_p90)}`, scale(queue.window_scale)],
    ]),
    overall?.wait_p50 != null &&
      group(`Matched ${covered(overall, status.at)}`, [["median wait (est.)", estimatedWait(overall.wait_p50)]]),
    group("In total", [
      ["human matches", number(queue.human_matches)],
      ifAny("with bots", queue.bot_matches),
      ifAny("failed for want of a server", queue.placement_failures),
      ["tickets cancelled", number(queue.cancelled)],
      ifAny("expired", queue.expired),
      ifAny("requeued", queue.requeued),
    ]),
  );
}
