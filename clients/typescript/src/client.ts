import createClient, { type Client } from "openapi-fetch";
import { MatchmakerError } from "./errors.js";
import { follow, settled, type FollowOptions } from "./following.js";
import type {
  Lobby,
  LobbyUpdate,
  Match,
  Player,
  PlayerState,
  PlayerToken,
  Rating,
  Schemas,
  Ticket,
  TicketState,
  TicketUpdate,
} from "./models.js";
import type { paths } from "./schema.js";
import { Transport, type Options } from "./transport.js";

/** The body of a reply from `Matchmaker.api`. It is always there, since a refusal throws. */
export async function data<T>(reply: Promise<{ data?: T }>): Promise<T> {
  return (await reply).data as T;
}

type Report = Schemas["Report"];

const ticket = (ticket_id: string) => ({ params: { path: { ticket_id } } });
const match = (match_id: string) => ({ params: { path: { match_id } } });
const lobby = (lobby_id: string) => ({ params: { path: { lobby_id } } });
const STREAM = { headers: { accept: "text/event-stream" }, parseAs: "stream" } as const;

/** A member's token ends with their stay, so a retry or a reconnect after that finds nothing. */
function unlessGone(error: unknown): undefined {
  if (!(error instanceof MatchmakerError && error.code === "not_found")) throw error;
}

/** A realm's API. The methods are safe to repeat, and are retried when the matchmaker is away. */
export class Matchmaker {
  /** Every route, typed. A refusal throws, and only a `GET` is retried. */
  readonly api: Client<paths>;
  readonly #retried: Client<paths>;

  constructor(options: Options) {
    const transport = new Transport(options);
    const { baseUrl } = options;
    this.api = createClient({ baseUrl, fetch: (request) => transport.send(request, request.method === "GET") });
    this.#retried = createClient({ baseUrl, fetch: (request) => transport.send(request, true) });
  }

  /** A ticket without an `id` is given one here, so that a retry cannot queue it twice. */
  submit(wanted: Ticket): Promise<TicketState> {
    return data(this.#retried.POST("/v1/tickets", { body: { ...wanted, id: wanted.id ?? crypto.randomUUID() } }));
  }

  issueToken(ticketId: string, player_id: string, ttl?: number): Promise<PlayerToken> {
    return data(this.#retried.POST("/v1/tickets/{ticket_id}/token", { ...ticket(ticketId), body: { player_id, ttl } }));
  }

  getTicket(ticketId: string): Promise<TicketState> {
    return data(this.api.GET("/v1/tickets/{ticket_id}", ticket(ticketId)));
  }

  heartbeat(ticketId: string): Promise<TicketState> {
    return data(this.#retried.POST("/v1/tickets/{ticket_id}/heartbeat", ticket(ticketId)));
  }

  cancel(ticketId: string): Promise<TicketState> {
    return data(this.#retried.POST("/v1/tickets/{ticket_id}/cancel", ticket(ticketId)));
  }

  accept(ticketId: string, player_id: string): Promise<Match> {
    return data(this.#retried.POST("/v1/tickets/{ticket_id}/accept", { ...ticket(ticketId), body: { player_id } }));
  }

  decline(ticketId: string, player_id: string): Promise<Match> {
    return data(this.#retried.POST("/v1/tickets/{ticket_id}/decline", { ...ticket(ticketId), body: { player_id } }));
  }

  /** Yields until the ticket has an assignment, or is cancelled or expired, or its match ends. It reconnects. */
  async *follow(ticketId: string, options: FollowOptions = {}): AsyncGenerator<TicketUpdate, void> {
    const { heartbeatEvery } = options;
    // A heartbeat that fails needs no report: the next may pass, or the stream says that the ticket expired.
    const beat = () => this.api.POST("/v1/tickets/{ticket_id}/heartbeat", ticket(ticketId)).catch(() => null);
    const beating = heartbeatEvery ? setInterval(beat, heartbeatEvery * 1000) : undefined;
    const connect = async (after: string | undefined, signal: AbortSignal) => {
      const params = { path: { ticket_id: ticketId }, query: { after } };
      const reply = this.api.GET("/v1/tickets/{ticket_id}/events", { params, ...STREAM, signal });
      return (await data(reply)) as ReadableStream<BufferSource>;
    };
    try {
      yield* follow(connect, (one: TicketUpdate) => one.type === "ticket.state" && settled(one.data), options);
    } finally {
      clearInterval(beating);
    }
  }

  /** How many wait in the ticket's queue. */
  queueSize(ticketId: string): Promise<Schemas["QueueSize"]> {
    return data(this.api.GET("/v1/tickets/{ticket_id}/queue", ticket(ticketId)));
  }

  /** A call without a `key` is given one here, so that a retry finds the same lobby. */
  createLobby(player: Player, settings: Omit<Schemas["LobbyRequest"], "player"> = {}): Promise<Lobby> {
    const body = { ...settings, player, key: settings.key ?? crypto.randomUUID() };
    return data(this.#retried.POST("/v1/lobbies", { body }));
  }

  joinLobby(code: string, player: Player): Promise<Lobby> {
    return data(this.#retried.POST("/v1/lobbies/join", { body: { code, player } }));
  }

  getLobby(lobbyId: string): Promise<Lobby> {
    return data(this.api.GET("/v1/lobbies/{lobby_id}", lobby(lobbyId)));
  }

  /** For the next page, give the last lobby's id as `after`. */
  listLobbies(attributes: Record<string, string | number> = {}, limit?: number, after?: string): Promise<Lobby[]> {
    const attribute = Object.entries(attributes).map(([name, value]) => `${name}=${value}`);
    return data(this.api.GET("/v1/lobbies", { params: { query: { attribute, limit, after } } }));
  }

  issueLobbyToken(lobbyId: string, body: Schemas["LobbyTokenRequest"]): Promise<PlayerToken> {
    return data(this.#retried.POST("/v1/lobbies/{lobby_id}/token", { ...lobby(lobbyId), body }));
  }

  setReady(lobbyId: string, player_id: string, ready = true): Promise<Lobby> {
    return this.updateMember(lobbyId, { player_id, ready });
  }

  updateMember(lobbyId: string, body: Schemas["MemberChange"]): Promise<Lobby> {
    return data(this.#retried.POST("/v1/lobbies/{lobby_id}/member", { ...lobby(lobbyId), body }));
  }

  updateLobby(lobbyId: string, body: Schemas["LobbyChange"]): Promise<Lobby> {
    return data(this.#retried.POST("/v1/lobbies/{lobby_id}/update", { ...lobby(lobbyId), body }));
  }

  removeMember(lobbyId: string, player_id: string, ban = false): Promise<Lobby> {
    return data(this.#retried.POST("/v1/lobbies/{lobby_id}/remove", { ...lobby(lobbyId), body: { player_id, ban } }));
  }

  async leaveLobby(lobbyId: string, player_id: string): Promise<void> {
    const request = { ...lobby(lobbyId), body: { player_id } };
    await this.#retried.POST("/v1/lobbies/{lobby_id}/leave", request).catch(unlessGone);
  }

  queueLobby(lobbyId: string, body: Schemas["LobbyTicket"]): Promise<TicketState> {
    return data(this.#retried.POST("/v1/lobbies/{lobby_id}/queue", { ...lobby(lobbyId), body }));
  }

  startLobby(lobbyId: string, body: Schemas["LobbyStart"]): Promise<Match> {
    return data(this.#retried.POST("/v1/lobbies/{lobby_id}/start", { ...lobby(lobbyId), body }));
  }

  /** Yields until the lobby has closed, or the token's player is no longer in it. It reconnects by itself. */
  async *followLobby(
    lobbyId: string,
    options: Omit<FollowOptions, "heartbeatEvery"> = {},
  ): AsyncGenerator<LobbyUpdate, void> {
    const connect = async (_: unknown, signal: AbortSignal) => {
      const reply = this.api.GET("/v1/lobbies/{lobby_id}/events", { ...lobby(lobbyId), ...STREAM, signal });
      return (await data(reply)) as ReadableStream<BufferSource>;
    };
    try {
      yield* follow<LobbyUpdate>(connect, () => false, options);
    } catch (error) {
      unlessGone(error);
    }
  }

  getPlayer(player_id: string): Promise<PlayerState> {
    return data(this.api.GET("/v1/players/{player_id}", { params: { path: { player_id } } }));
  }

  getRating(board: string, player_id: string, role?: string): Promise<Rating> {
    const params = { path: { board, player_id }, query: { role } };
    return data(this.api.GET("/v1/boards/{board}/ratings/{player_id}", { params }));
  }

  getMatch(matchId: string): Promise<Match> {
    return data(this.api.GET("/v1/matches/{match_id}", match(matchId)));
  }

  assign(matchId: string, assignment: Schemas["Assignment"]["assignment"]): Promise<Match> {
    return data(this.#retried.POST("/v1/matches/{match_id}/assign", { ...match(matchId), body: { assignment } }));
  }

  beginPlay(matchId: string): Promise<Match> {
    return data(this.#retried.POST("/v1/matches/{match_id}/begin_play", match(matchId)));
  }

  /** Each team's place, in the match's order or by its name: lower wins, equal draws. It counts once. */
  report(matchId: string, ranks: Report["ranks"], more: Omit<Report, "ranks"> = {}): Promise<Match> {
    const body = { ranks, ...more };
    return data(this.#retried.POST("/v1/matches/{match_id}/report", { ...match(matchId), body }));
  }
}
