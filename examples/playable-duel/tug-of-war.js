// One game: whoever gets five pulls ahead wins.
import { data } from "redis-matchmaker-client";

/** @typedef {import("redis-matchmaker-client").Match} Match */
/** @typedef {(view: object) => void} Screen */

const LEAD_TO_WIN = 5;
// The matchmaker cannot see who has connected, so waiting for that is the game server's job.
const ARRIVE_WITHIN_MS = 12_000;

export class TugOfWar {
  #matchmaker;
  #match;
  #onEnd;
  #watch;
  #lead = 0;
  #arriveBy = Date.now() + ARRIVE_WITHIN_MS;
  /**
   * Whose each open tab is. A player may have several.
   * @type {Map<Screen, string>}
   */
  #screens = new Map();
  /** @type {Map<string, string>} */
  #reconnectTokens = new Map();
  #steps = Promise.resolve();

  /**
   * @param {import("redis-matchmaker-client").Matchmaker} matchmaker
   * @param {Match} match
   * @param {() => void} onEnd
   */
  constructor(matchmaker, match, onEnd) {
    this.#matchmaker = matchmaker;
    this.#match = match;
    this.#onEnd = onEnd;
    this.players = match.teams.flatMap((team) => team.players.map((seat) => seat.id));
    this.#watch = setInterval(() => this.#step(() => this.#lookAgain()), 2000);
  }

  /** @param {string} player @param {Screen} screen */
  arrive(player, screen) {
    this.#screens.set(screen, player);
    this.#step(async () => {
      const token = this.#reconnectTokens.get(player);
      this.#reconnectTokens.delete(player);
      if (token) await this.#matchmaker.api.POST("/v1/reconnect", { body: { token, player_id: player } });
      if (this.#present.size === 2) return this.#matchmaker.beginPlay(this.#match.id);
    });
  }

  /** @param {string} player @param {Screen} screen */
  depart(player, screen) {
    this.#screens.delete(screen);
    this.#step(async () => {
      if (this.#present.has(player) || !this.#match.started_at) return;
      const request = { params: { path: { match_id: this.#match.id } }, body: { player_id: player } };
      const { token } = await data(this.#matchmaker.api.POST("/v1/matches/{match_id}/disconnect", request));
      this.#reconnectTokens.set(player, token);
    });
  }

  /** @param {string} player */
  pull(player) {
    this.#step(async () => {
      if (this.#present.size < 2) return;
      this.#lead += player === this.players[0] ? 1 : -1;
      if (Math.abs(this.#lead) < LEAD_TO_WIN) return;
      return this.#matchmaker.report(this.#match.id, this.#lead > 0 ? [1, 2] : [2, 1]);
    });
  }

  get #present() {
    return new Set(this.#screens.values());
  }

  /** Once play has begun, the matchmaker ends the match by itself when a player's grace runs out. */
  async #lookAgain() {
    const match = await this.#matchmaker.getMatch(this.#match.id);
    if (match.started_at || match.ended_at || Date.now() < this.#arriveBy) return match;
    const request = { params: { path: { match_id: match.id } }, body: { reason: "no_show" } };
    return data(this.#matchmaker.api.POST("/v1/matches/{match_id}/void", request));
  }

  /**
   * Steps run in turn, so that a quick reload's reconnect cannot overtake its disconnect.
   * @param {() => Promise<Match | void>} step
   */
  #step(step) {
    this.#steps = this.#steps
      .then(async () => {
        if (this.#match.ended_at) return;
        this.#match = (await step()) ?? this.#match;
        this.#show();
        if (!this.#match.ended_at) return;
        clearInterval(this.#watch);
        this.#onEnd();
      })
      .catch((error) => console.error(`match ${this.#match.id}: ${error.message}`));
  }

  #show() {
    const { started_at, ended_at, result } = this.#match;
    for (const [screen, player] of this.#screens) {
      const side = this.players.indexOf(player);
      screen({
        opponent: this.players[1 - side],
        lead: side === 0 ? this.#lead : -this.#lead,
        paused: this.#present.size < 2,
        begun: Boolean(started_at),
        over: Boolean(ended_at),
        won: result && result.ranks[side] === Math.min(...result.ranks),
        change: result?.changes.find((change) => change.player_id === player),
      });
    }
  }
}
