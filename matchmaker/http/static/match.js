// One match in full.

import { find, path } from "./api.js";
import { html } from "./dom.js";
import { number, rating } from "./format.js";
import { labels } from "./matches.js";
import { badge, empty, figures, heading, matchLink, muted, name, playerLink, table } from "./parts.js";
import { timeline } from "./timeline.js";

export async function matchDetails(id) {
  const match = await find(path`v1/matches/${id}`);
  if (!match) return [heading(name(id)), empty("There is no such match. Retention may have removed it.")];
  return [
    heading(name(id), badge(match.status), labels(match)),
    figures([
      ["queue", match.queue],
      ["board", match.rated ? match.board : "unrated"],
      match.region != null && ["region", name(match.region)],
      match.backfill_of != null && ["backfill of", matchLink(match.backfill_of)],
      match.reason != null && ["reason", name(match.reason)],
    ]),
    html("h3", {}, "Timeline"),
    timeline(match),
    match.teams.map((team, index) => teamTable(team, match.result?.ranks[index], match.result?.changes ?? [])),
  ];
}

function teamTable(team, rank, changes) {
  const change = (seat) => {
    const found = changes.find((one) => one.player_id === seat.id);
    return found ? `${found.after >= found.before ? "+" : ""}${number(found.after - found.before)}` : "";
  };
  const row = (seat) => [
    [
      seat.bot ? [name(seat.id), " ", badge("bot")] : playerLink(seat.id),
      " ",
      seat.guest && badge("guest"),
      seat.state !== "present" && badge(seat.state),
      seat.role != null && muted(name(seat.role)),
    ],
    rating(seat.rating),
    change(seat),
  ];
  const chance = `${Math.round(100 * team.win_probability)}% to win (est.)`;
  return [
    html("h3", {}, name(team.name), " ", muted(rank == null ? chance : `rank ${rank}, had ${chance}`)),
    table({ Player: "wide", Rating: "number", [changes.length ? "Change" : ""]: "number" }, team.players.map(row)),
  ];
}
