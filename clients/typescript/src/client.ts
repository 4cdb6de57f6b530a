import createClient, { type Client } from "openapi-fetch";
import { follow } from "./following.js";
import type { Match, PlayerState, PlayerToken, Rating, Schemas, Ticket, TicketState, TicketUpdate } from "./models.js";
import type { paths } from "./schema.js";
import { Transport, type Options } from "./transport.js";

export interface FollowOptions {
  signal?: AbortSignal;
  /** Send a heartbeat this often, in seconds, for as long as the ticket is followed. */
  heartbeatEvery?: number;
}

/** The body of a reply from `Matchmaker.api`. It is always there, since a refusal throws. */
export async function data<T>(reply: Promise<{ data?: T }>): Promise<T> {
  return (await reply).data as T;
}

const ticket = (ticket_id: string) => ({ params: { path: { ticket_id } } });
const match = (match_id: string) => ({ params: { path: { match_id } } });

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

  /** Yields until the ticket has an assignment, or is cancelled or expired. It reconnects by itself. */
  async *follow(ticketId: string, { signal, heartbeatEvery }: FollowOptions = {}): AsyncGenerator<TicketUpdate, void> {
    // A heartbeat that fails needs no report: the next may pass, or the stream says that the ticket expired.
    const beat = () => this.api.POST("/v1/tickets/{ticket_id}/heartbeat", ticket(ticketId)).catch(() => null);
    const beating = heartbeatEvery ? setInterval(beat, heartbeatEvery * 1000) : undefined;
    const connect = async (after: string | undefined, signal: AbortSignal) => {
      const params = { path: { ticket_id: ticketId }, query: { after } };
      const headers = { accept: "text/event-stream" };
      const reply = this.api.GET("/v1/tickets/{ticket_id}/events", { params, headers, parseAs: "stream", signal });
      return (await data(reply)) as ReadableStream<BufferSource>;
    };
    try {
      yield* follow(connect, signal);
    } finally {
      clearInterval(beating);
    }
  }

  getPlayer(player_id: string): Promise<PlayerState> {
    return data(this.api.GET("/v1/players/{player_id}", { params: { path: { player_id } } }));
  }

  getRating(board: string, player_id: string): Promise<Rating> {
    return data(this.api.GET("/v1/boards/{board}/ratings/{player_id}", { params: { path: { board, player_id } } }));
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

  /** One rank for each team, in the match's order: lower wins, equal draws. It counts once. */
  report(matchId: string, ranks: number[]): Promise<Match> {
    return data(this.#retried.POST("/v1/matches/{match_id}/report", { ...match(matchId), body: { ranks } }));
  }
}
