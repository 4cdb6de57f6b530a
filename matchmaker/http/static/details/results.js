// A result as it reads for one team, and for one player.

import { html } from "../dom.js";
import { ratingMove } from "../format.js";
import { badge, muted, name } from "../parts.js";

export function outcome({ ranks }, team) {
  if (ranks.length === 1) return badge("finished");
  const ahead = ranks.filter((rank) => rank < ranks[team]).length;
  const word = ahead ? "lost" : ranks.filter((rank) => rank === ranks[team]).length > 1 ? "drawn" : "won";
  return [badge(word), ranks.length > 2 && muted(`place ${ahead + 1} of ${ranks.length} `)];
}

export function move(before, after, invalidated) {
  const text = html(invalidated ? "s" : "span", { class: "move" }, ratingMove(before, after));
  return [text, invalidated && html("div", { class: "bad" }, "invalidated")];
}

export function boardChange(result, playerId) {
  const made = result?.changes.find((one) => one.player_id === playerId);
  if (!made) return null;
  const tier =
    made.tier_before !== made.tier_after && html("div", { class: "muted" }, `to ${made.tier_after ?? "no tier"}`);
  const role = made.role != null && html("div", { class: "muted" }, "as ", name(made.role));
  return [move(made.before, made.after, result.invalidated), role, !result.invalidated && tier];
}
