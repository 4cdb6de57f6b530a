// A ladder's arenas from the top, and who waits for one.

import { html } from "../dom.js";
import { number } from "../format.js";
import { drawn } from "../loading.js";
import { card, empty, figures, heading, muted, name, playerLink, steady } from "../parts.js";

const TONES = { ct: "info", t: "warm" };
const MOST_ARENAS = 32;
const MOST_WAITING_NAMED = 20;

// The round's number is held still with its arenas.
export const ladder = (title, loaded) =>
  steady(card(loaded.at == null && heading(title, muted("ladder")), drawn(loaded, (state) => standing(title, state))));

function standing(title, { round, arenas, waiting }) {
  const top = arenas.slice(0, MOST_ARENAS);
  const named = waiting.slice(0, MOST_WAITING_NAMED).map((id, index) => [index > 0 && ", ", playerLink(id)]);
  const more = waiting.length > named.length && ` and ${number(waiting.length - named.length)} more`;
  return [
    heading(
      title,
      muted("ladder"),
      figures([
        ["round", number(round)],
        ["waiting", number(waiting.length)],
      ]),
    ),
    top.length ? html("ol", { class: "arenas" }, top.map(arena)) : empty("Nobody is in an arena."),
    arenas.length > top.length && html("p", {}, muted(`and ${number(arenas.length - top.length)} lower arenas`)),
    waiting.length > 0 && html("p", {}, muted("Waiting: "), named, more),
  ];
}

function arena({ rank, name: title, player_ids: players, sides, winner_id: winner }) {
  const seat = ([side, tone]) => {
    const player = players[sides.indexOf(side)];
    return html(
      "div",
      {},
      html("span", { class: `badge ${tone}` }, side.toUpperCase()),
      player == null ? muted("empty") : playerLink(player),
      player != null && player === winner && html("span", { class: "good", title: "moves up" }, " ▲"),
    );
  };
  return html("li", {}, html("div", { class: "muted" }, `${rank}. `, name(title)), Object.entries(TONES).map(seat));
}
