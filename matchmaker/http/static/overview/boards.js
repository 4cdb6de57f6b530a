// The top of each leaderboard.

import { count, duration, number, rating } from "../format.js";
import { drawn } from "../loading.js";
import { card, empty, heading, link, muted, note, playerLink, steady, table } from "../parts.js";

const COLUMNS = { "#": "number", Player: "wide", Rating: "number", Games: "number" };

export function board(name, loaded) {
  const draw = (page) => [
    standings(page),
    page.ranked > page.ratings.length && note(link("board", name, `All ${number(page.ranked)} ranked players`)),
  ];
  return steady(card(heading(link("board", name), muted("leaderboard")), drawn(loaded, draw)));
}

export function standings({ ratings, ranked, unranked, placement_games: games, inactive_after: absence }) {
  const row = (one) => [muted(number(one.rank)), playerLink(one.player_id), rating(one.rating), number(one.games)];
  const causes = [
    games > 0 && `fewer than ${count(games, "game")}`,
    absence != null && `no game for ${duration(absence)}`,
  ].filter(Boolean);
  const why = causes.length ? `, with ${causes.join(" or ")}` : "";
  const left = `${count(unranked, "player has", "players have")} a rating but no rank${why}.`;
  if (!ranked) return empty(unranked ? left : "Nobody has a rating yet.");
  return [table(COLUMNS, ratings.map(row)), unranked > 0 && note(left)];
}
