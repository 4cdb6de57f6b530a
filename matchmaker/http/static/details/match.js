// One match in full.

import { buttons } from "../actions/buttons.js";
import { find, path } from "../api.js";
import { html } from "../dom.js";
import { moment, number, percent, rating } from "../format.js";
import { labels } from "../overview/matches.js";
import {
  badge,
  empty,
  figures,
  heading,
  link,
  matchLink,
  muted,
  name,
  note,
  playerLink,
  subheading,
  table,
} from "../parts.js";
import { boardChange, outcome } from "./results.js";
import { timeline } from "./timeline.js";

export async function matchPage(id, { overview }) {
  const match = await find(path`v1/matches/${id}`);
  if (!match) return [heading(name(id)), empty("There is no such match. Retention may have removed it.")];
  const { result, quality } = match;
  const hasRatings = !overview.unrated.includes(match.queue);
  const offers = buttons(
    match.ended_at == null && ["void", { id }],
    result && !result.invalidated && ["invalidate", { id }],
    result && match.teams.length > 1 && ["correct", { id }],
  );
  const queued = overview.status.queues.some((queue) => queue.name === match.queue);
  return [
    heading(["Match ", name(id)], badge(match.status), labels(match), offers),
    figures([
      ["queue", queued ? link("queue", match.queue) : match.queue],
      ["board", match.rated ? match.board : "unrated"],
      match.region != null && ["region", name(match.region)],
      ...Object.entries(match.attributes ?? {}).map(([key, value]) => [key, name(value)]),
      match.backfill_open && ["backfill", match.replace_bots ? "open, with the bots' seats" : "open"],
      match.backfill_of != null && ["backfill of", matchLink(match.backfill_of)],
      match.reason != null && ["reason", name(match.reason)],
      hasRatings && ["rating spread", number(quality.spread)],
      hasRatings && match.teams.length > 1 && ["gap between teams", number(quality.team_gap)],
      ...Object.entries(match.cost ?? {}).map(([term, cost]) => cost > 0 && [`cost: ${term}`, number(cost)]),
      ["made", moment(match.created_at)],
      match.ended_at != null && ["ended", moment(match.ended_at)],
    ]),
    match.teams.map((team, index) => teamTable(match, index, hasRatings)),
    result?.changes.length > 0 &&
      note("“Matched at” is the rating on the ticket. A result moves the board's rating, which may differ from it."),
    [subheading("Timeline"), timeline(match)],
  ];
}

function reported({ scores, stats }, id) {
  const own = (table) => (Object.hasOwn(table, id) ? table[id] : null);
  const facts = [own(scores) != null && `score ${own(scores)}`, own(stats) != null && JSON.stringify(own(stats))];
  return html("div", { class: "note" }, name(facts.filter(Boolean).join("; ")));
}

function teamTable({ teams, result, status, accepted }, index, hasRatings) {
  const team = teams[index];
  const row = (seat) => [
    [
      seat.bot ? [name(seat.id), " ", badge("bot")] : playerLink(seat.id),
      " ",
      seat.guest && badge("guest"),
      seat.state !== "present" && badge(seat.state),
      status === "proposed" && accepted.includes(seat.id) && badge("accepted"),
      seat.role != null && muted(name(seat.role), seat.off_role && " (not their first choice)", " "),
      seat.replaces != null && muted("in a bot's seat "),
      seat.ticket_id != null && html("small", { class: "muted" }, link("ticket", seat.ticket_id, "ticket")),
      result && reported(result, seat.id),
    ],
    hasRatings && rating(seat.rating),
    boardChange(result, seat.id),
  ];
  const chance =
    hasRatings && teams.length > 1 && `${result ? "had " : ""}${percent(team.win_probability)} to win (est.)`;
  const titles = [
    ["Player", "wide"],
    [hasRatings ? "Matched at" : " ", "number"],
    [result?.changes.length ? "Board rating" : "", "number"],
  ];
  return [
    subheading(name(team.name), " ", result && outcome(result, index), muted(chance)),
    table(Object.fromEntries(titles), team.players.map(row)),
  ];
}
