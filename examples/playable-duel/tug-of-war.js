// One game: whoever gets five pulls ahead wins.
import { data } from "redis-matchmaker-client";

/** @typedef {import("redis-matchmaker-client").Match} Match */
/** @typedef {(view: object) => void} Screen */

const LEAD_TO_WIN = 5;

export class TugOfWar {
  #matchmaker;
  #match;
  #onEnd;
  #watch;
  #lead = 0;
  /** @type {Map<string, Screen>} */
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
    // The matchmaker ends the match by itself when a player's grace runs out.
    this.#watch = setInterval(() => this.#step(() => matchmaker.getMatch(match.id)), 2000);
  }

  /** @param {string} player @param {Screen} screen */
  arrive(player, screen) {
    this.#screens.set(player, screen);
    this.#step(async () => {
      const token = this.#reconnectTokens.get(player);
      this.#reconnectTokens.delete(player);
      if (token) await this.#matchmaker.api.POST("/v1/reconnect", { body: { token, player_id: player } });
      if (this.#screens.size === 2) return this.#matchmaker.beginPlay(this.#match.id);
    });
  }

  /** @param {string} player @param {Screen} screen */
  depart(player, screen) {
    if (this.#screens.get(player) !== screen) return;
    this.#screens.delete(player);
    this.#step(async () => {
      const request = { params: { path: { match_id: this.#match.id } }, body: { player_id: player } };
      const { token } = await data(this.#matchmaker.api.POST("/v1/matches/{match_id}/disconnect", request));
      this.#reconnectTokens.set(player, token);
    });
  }

  /** @param {string} player */
  pull(player) {
    this.#step(async () => {
      if (this.#screens.size < 2) return;
      this.#lead += player === this.players[0] ? 1 : -1;
      if (Math.abs(this.#lead) < LEAD_TO_WIN) return;
      return this.#matchmaker.report(this.#match.id, this.#lead > 0 ? [1, 2] : [2, 1]);
    });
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
    const { ended_at, result } = this.#match;
    for (const [player, screen] of this.#screens) {
      const side = this.players.indexOf(player);
      screen({
        opponent: this.players[1 - side],
        lead: side === 0 ? this.#lead : -this.#lead,
        paused: this.#screens.size < 2,
        over: Boolean(ended_at),
        won: result?.ranks[side] === 1,
        change: result?.changes.find((change) => change.player_id === player),
      });
    }
  }
}
