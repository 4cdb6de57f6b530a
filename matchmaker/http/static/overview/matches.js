// The list of recent matches.

import { html } from "../dom.js";
import { clock, count, moment, rating } from "../format.js";
import { drawn } from "../loading.js";
import { badge, empty, heading, matchLink, muted, playerLink, table } from "../parts.js";
import { briefTimeline } from "../details/timeline.js";

const MOST_TEAMS_NAMED = 2;

export function matches(recent, { unrated }) {
  const row = (match) => [
    [matchLink(match.id), html("div", { class: "muted" }, match.queue)],
    html(
      "div",
      { class: "story" },
      html("div", {}, lineup(match, !unrated.includes(match.queue)), labels(match)),
      briefTimeline(match),
    ),
    badge(match.status),
    when(match.ended_at ?? match.created_at),
  ];
  const columns = { Match: "id", "Players and timeline": "wide", Status: null, At: "number" };
  const draw = (found) => (found.length ? table(columns, found.map(row)) : empty("No recent matches."));
  return [heading("Recent matches"), drawn(recent, draw)];
}

// Not an age, which would be wrong as soon as the list stood still.
const when = (at) => html("span", { title: moment(at) }, clock(at));

export function labels(match) {
  return [
    match.bots > 0 && badge(count(match.bots, "bot"), "bot"),
    match.private && badge("private"),
    match.backfill_of != null && badge("backfill"),
    match.timeline.some((step) => step.type === "flagged") && badge("flagged"),
    match.result?.corrected === true && badge("corrected"),
    match.result?.invalidated === true && badge("invalidated"),
  ];
}

function lineup({ teams }, rated) {
  if (teams.length > MOST_TEAMS_NAMED) {
    return `${count(teams.flatMap((team) => team.players).length, "player")} in ${teams.length} teams `;
  }
  return teams.map(({ players }, index) => [index > 0 && muted("vs "), side(players, rated), " "]);
}

function side(seats, rated) {
  if (!seats.length) return muted("nobody");
  const first = seats.find((seat) => !seat.bot);
  const mean = seats.reduce((total, seat) => total + seat.rating, 0) / seats.length;
  return [
    first ? playerLink(first.id) : "bot",
    seats.length > 1 && ` +${seats.length - 1}`,
    rated && html("small", { class: "muted", title: "mean rating when matched" }, ` ${rating(mean)}`),
  ];
}
