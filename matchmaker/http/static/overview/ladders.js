// A ladder's arenas from the top, and who waits for one.

import { html } from "../dom.js";
import { number } from "../format.js";
import { card, empty, figures, heading, muted, name, playerLink, steady } from "../parts.js";

const TONES = { ct: "info", t: "warm" };
const MOST_ARENAS = 32;
const MOST_WAITING_NAMED = 20;

export function ladder(title, state) {
  if (!state) return null;
  const { round, arenas, waiting } = state;
  const top = arenas.slice(0, MOST_ARENAS);
  const named = waiting.slice(0, MOST_WAITING_NAMED).map((id, index) => [index > 0 && ", ", playerLink(id)]);
  const more = waiting.length > named.length && ` and ${number(waiting.length - named.length)} more`;
  return card(
    heading(
      title,
      muted("ladder"),
      figures([
        ["round", number(round)],
        ["waiting", number(waiting.length)],
      ]),
    ),
    top.length ? steady(html("ol", { class: "arenas" }, top.map(arena))) : empty("Nobody is in an arena."),
    arenas.length > top.length && html("p", {}, muted(`and ${number(arenas.length - top.length)} lower arenas`)),
    waiting.length > 0 && steady(html("p", {}, muted("Waiting: "), named, more)),
  );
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
