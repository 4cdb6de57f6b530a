// Loads everything that the page shows of the realm, and draws it.

import { get, path } from "../api.js";
import { allow } from "../actions/buttons.js";
import { board } from "./boards.js";
import { render } from "../dom.js";
import { ladder } from "./ladders.js";
import { load } from "../loading.js";
import { lobbies, LOBBIES_SHOWN } from "./lobbies.js";
import { matches } from "./matches.js";
import { operations } from "./operations.js";
import { queues } from "./queues.js";
import { summary } from "./summary.js";

const MATCHES_SHOWN = 10;
const LEADERS_SHOWN = 5;

export async function loadRealm(seconds) {
  const overview = await get(path`dashboard/overview?seconds=${seconds}`);
  // Ratings are unavailable during a restore, which the page must be able to say.
  const boards = overview.status.behind_history ? [] : overview.boards;
  const [recent, leaders, ladders, listed] = await Promise.all([
    load(path`v1/matches?limit=${MATCHES_SHOWN}`),
    Promise.all(boards.map((name) => load(path`dashboard/board?board=${name}&limit=${LEADERS_SHOWN}`))),
    Promise.all(overview.ladders.map((name) => load(path`v1/ladders/${name}`))),
    overview.lobbies > 0 && load(path`v1/lobbies?limit=${LOBBIES_SHOWN}`),
  ]);
  return { seconds, overview, recent, leaders, ladders, listed };
}

export function draw({ seconds, overview, recent, leaders, ladders, listed }) {
  const { status } = overview;
  allow(overview.roles);
  const panels = {
    realm: status.realm,
    summary: summary(overview, ladders),
    queues: queues(overview, seconds),
    ladders: overview.ladders.map((name, index) => ladder(name, ladders[index])),
    lobbies: lobbies(overview.lobbies, listed),
    matches: matches(recent, overview),
    boards: leaders.map((best, index) => board(overview.boards[index], best)),
    operations: operations(status),
  };
  for (const [id, content] of Object.entries(panels)) render(document.getElementById(id), content);
  document.getElementById("audit").hidden = !overview.roles.includes("moderator");
  document.title = `${status.realm} · Matchmaker`;
}

export function wipe() {
  for (const panel of document.querySelectorAll("#realm, main [id]")) panel.replaceChildren();
  document.title = "Matchmaker";
}
