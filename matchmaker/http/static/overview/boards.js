// The top of each leaderboard.

import { number, rating } from "../format.js";
import { card, empty, heading, muted, playerLink, table } from "../parts.js";

const COLUMNS = { "#": "number", Player: "wide", Rating: "number", Games: "number" };

export function board(name, ratings) {
  const row = (one) => [muted(number(one.rank)), playerLink(one.player_id), rating(one.rating), number(one.games)];
  return card(
    heading(name, muted("leaderboard")),
    ratings?.length ? table(COLUMNS, ratings.map(row)) : empty("Nobody has a rating yet."),
  );
}
