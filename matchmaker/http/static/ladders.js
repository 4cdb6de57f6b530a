// A ladder's arenas from the top, and who waits for one.

import { html } from "./dom.js";
import { number } from "./format.js";
import { card, empty, figures, heading, muted, name, playerLink } from "./parts.js";

const SIDES = [["CT", "info"], ["T", "warm"]];
const MOST_WAITING_NAMED = 20;

export function ladder(title, state) {
  if (!state) return null;
  const { round, arenas, waiting } = state;
  const named = waiting.slice(0, MOST_WAITING_NAMED).map((id, index) => [index > 0 && ", ", playerLink(id)]);
  const more = waiting.length > named.length && ` and ${number(waiting.length - named.length)} more`;
  return card(
    heading(title, muted("ladder"), figures([["round", number(round)], ["waiting", number(waiting.length)]])),
    arenas.length ? html("ol", { class: "arenas" }, arenas.map(arena)) : empty("Nobody is in an arena."),
    waiting.length > 0 && html("p", {}, muted("Waiting: "), named, more),
  );
}

function arena({ rank, name: title, player_ids: players }) {
  const seat = ([side, tone], index) =>
    html(
      "div",
      {},
      html("span", { class: `badge ${tone}` }, side),
      players[index] == null ? muted("empty") : playerLink(players[index]),
    );
  return html("li", {}, html("div", { class: "muted" }, `${rank}. `, name(title)), SIDES.map(seat));
}
