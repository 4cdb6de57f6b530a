import type { components } from "./schema.js";

/** Every model of the API, by name. */
export type Schemas = components["schemas"];

export type Event = Schemas["Event"];
export type Lobby = Schemas["Lobby"];
export type Match = Schemas["Match"];
export type Player = Schemas["Player"];
export type PlayerState = Schemas["PlayerState"];
export type PlayerToken = Schemas["PlayerToken"];
export type Problem = Schemas["Problem"];
export type Rating = Schemas["Rating"];
export type Ticket = Schemas["Ticket"];
export type TicketState = Schemas["TicketState"];

/** What following a ticket yields: its state, on each connection and at each outcome, and its events. */
export type TicketUpdate = { type: "ticket.state"; data: TicketState } | Event;

/** What following a lobby yields: its events, and the whole lobby on each connection and after each change. */
export type LobbyUpdate = { type: "lobby.state"; data: Lobby } | Event;
