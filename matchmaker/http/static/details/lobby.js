// @ts-check
// One lobby: its members, and the ticket and the match that it follows.

import { buttons } from "../actions/buttons.js";
import { find, path } from "../api.js";
import { html } from "../dom.js";
import { moment } from "../format.js";
import { attributes, places } from "../overview/lobbies.js";
import { badge, code, empty, figures, heading, matchLink, name, playerLink, table, ticketLink } from "../parts.js";

export async function lobbyPage(id) {
  const lobby = await find(path`v1/lobbies/${id}`);
  if (!lobby) return [heading(["Lobby ", name(id)]), empty("There is no such lobby, or it has closed.")];
  const { ticket, match_id: matchId } = lobby;
  const member = (one) => [
    [playerLink(one.id), one.id === lobby.leader && [" ", badge("leader")]],
    one.ready ? badge("ready") : "",
    name(one.team ?? ""),
    name(one.roles.join(", ")),
    moment(one.joined_at),
  ];
  return [
    [
      heading(
        ["Lobby ", name(id)],
        badge(lobby.status),
        badge(lobby.public ? "public" : "private"),
        lobby.locked && badge("locked"),
        buttons(["closeLobby", { id }]),
      ),
      figures([lobby.code && ["code", code(lobby.code)], ["players", places(lobby)], ["made", moment(lobby.created_at)]]),
      html("p", {}, attributes(lobby)),
    ],
    ticket != null && html("p", {}, "Latest ticket ", ticketLink(ticket.id), " ", badge(ticket.status)),
    matchId != null && html("p", {}, "In match ", matchLink(matchId)),
    table({ Member: "wide", Ready: null, Team: null, Roles: null, Joined: null }, lobby.members.map(member)),
  ];
}
