// One player: why the ticket waits or how it ended, the live match, ratings and recent tickets.

import { find, get, path } from "./api.js";
import { html } from "./dom.js";
import { duration, number, rating, words } from "./format.js";
import { badge, empty, figures, heading, matchLink, muted, name, table } from "./parts.js";

export async function playerDetails(id, boards) {
  const player = await get(path`v1/players/${id}`);
  const ticket = player.ticket ?? player.recent[0];
  const [explanation, ...ratings] = await Promise.all([
    ticket && find(path`v1/tickets/${ticket.id}/explain`),
    ...boards.map((board) => find(path`v1/boards/${board}/ratings/${id}`)),
  ]);
  const ranked = ratings.map((one, index) => ({ ...one, board: boards[index] })).filter((one) => one.rank != null);
  const sections = [
    player.ladder != null && html("p", {}, `On the ladder ${player.ladder}.`),
    player.match != null && html("p", {}, "In match ", matchLink(player.match.id), " ", badge(player.match.status)),
    explanation && explain(explanation),
    ranked.length > 0 && ratingTable(ranked),
    player.recent.length > 0 && ticketTable(player.recent),
  ].filter(Boolean);
  const unknown = empty("This player has no recent ticket, match or rating. Ids are case-sensitive.");
  return [heading(name(id)), sections.length ? sections : unknown];
}

function explain(told) {
  const limit = (value) => (value == null ? "lifted" : String(value));
  const next = (rule) => (rule in told.next_limits ? limit(told.next_limits[rule]) : "");
  const limits = Object.entries(told.limits).map(([rule, value]) => [rule, limit(value), next(rule)]);
  const later = told.relaxes_in == null ? "" : `In ${duration(told.relaxes_in)}`;
  const reasons = [...told.ruled_out.map((obstacle) => obstacle.message), ...told.needs];
  return [
    html("h3", {}, "Ticket ", name(told.ticket_id), " ", badge(told.status)),
    html("p", { class: "notice" }, told.summary),
    figures([
      ["queue", told.queue],
      ["waited", duration(told.waited)],
      told.estimated_wait != null && ["whole wait (est.)", duration(told.estimated_wait)],
      told.status === "waiting" && ["nearest tickets", number(told.candidates)],
    ]),
    reasons.length > 0 && html("ul", {}, reasons.map((reason) => html("li", {}, reason))),
    limits.length > 0 && table({ Limit: "wide", "In force": "number", [later]: "number" }, limits),
  ];
}

function ratingTable(ranked) {
  const row = (one) => [one.board, rating(one.rating), number(one.rank), number(one.games)];
  const columns = { Board: "wide", Rating: "number", Rank: "number", Games: "number" };
  return [html("h3", {}, "Ratings"), table(columns, ranked.map(row))];
}

function ticketTable(recent) {
  const row = (ticket) => [
    ticket.queue,
    [badge(ticket.status), ticket.match_id ? matchLink(ticket.match_id) : muted(name(words(ticket.reason ?? "")))],
    duration(ticket.waited),
  ];
  const columns = { Queue: null, Outcome: "wide", Waited: "number" };
  return [html("h3", {}, "Recent tickets"), table(columns, recent.map(row))];
}
