// The game server: the matchmaker calls it to start a match, and it says who came, went and won.
import express from "express";
import { Webhook } from "standardwebhooks";
import { signedIn } from "./sessions.js";
import { TugOfWar } from "./tug-of-war.js";

/**
 * @param {import("redis-matchmaker-client").Matchmaker} matchmaker with the game server's key
 * @param {string} webhookSecret
 */
export function gameServer(matchmaker, webhookSecret) {
  const routes = express.Router();
  /** @type {Map<string, TugOfWar>} */
  const games = new Map();

  routes.post("/webhook", express.text({ type: "*/*" }), (request, response) => {
    try {
      new Webhook(webhookSecret).verify(request.body, /** @type {Record<string, string>} */ (request.headers));
    } catch {
      return response.sendStatus(401);
    }
    const { type, data: match } = JSON.parse(request.body);
    if (type !== "match.start") games.delete(match.id);
    // A start may come more than once, and must start one game.
    else if (!games.has(match.id)) games.set(match.id, new TugOfWar(matchmaker, match, () => games.delete(match.id)));
    // The assignment, which both players are sent.
    response.json({ url: `/game/${match.id}` });
  });

  routes.use("/:match", signedIn, (request, response, next) => {
    response.locals.game = games.get(String(request.params.match));
    if (response.locals.game?.players.includes(response.locals.player)) return next();
    response.status(404).json({ code: "not_found", message: "That game is over." });
  });

  routes.get("/:match", (_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    const { game, player } = response.locals;
    const show = (/** @type {object} */ view) => response.write(`data: ${JSON.stringify(view)}\n\n`);
    game.arrive(player, show);
    response.on("close", () => game.depart(player, show));
  });

  routes.post("/:match/pull", (_, response) => {
    response.locals.game.pull(response.locals.player);
    response.json({});
  });

  return routes;
}
