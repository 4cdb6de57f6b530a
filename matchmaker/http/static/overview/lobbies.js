// @ts-check
// How many lobbies there are, and the oldest public ones that have room.

import { number } from "../format.js";
import { drawn } from "../loading.js";
import { badge, card, empty, figures, heading, link, name, playerLink, steady, table } from "../parts.js";

export const LOBBIES_SHOWN = 8;

export const places = (lobby) => `${lobby.members.length} of ${lobby.max_players}`;
export const attributes = (lobby) =>
  Object.entries(lobby.attributes).map(([key, value], index) => [
    index > 0 && ", ",
    name(`${key} = ${typeof value === "string" ? value : JSON.stringify(value)}`),
  ]);

export function lobbies(count, listed) {
  if (!count) return null;
  const row = (lobby) => [
    link("lobby", lobby.id, lobby.code || lobby.id),
    badge(lobby.status),
    playerLink(lobby.leader),
    places(lobby),
    attributes(lobby),
  ];
  const draw = (found) =>
    found.length
      ? table({ Lobby: "short", Status: null, Leader: null, Players: "number", Attributes: "wide" }, found.map(row))
      : empty("No public lobby has room. To find another, look up its code or one of its members.");
  return steady(card(heading("Lobbies", figures([["in all", number(count)]])), drawn(listed, draw)));
}
