// The platform: it knows who a player is, so it submits their ticket or puts them into a lobby. The page then
// follows that by itself.
import express from "express";
import { signedIn, signIn } from "./sessions.js";

/**
 * @param {import("redis-matchmaker-client").Matchmaker} matchmaker with the platform's key
 * @param {string} matchmakerUrl
 */
export function backend(matchmaker, matchmakerUrl) {
  const routes = express.Router().use(express.json());

  routes.post("/sign-in", (request, response) => {
    response.json({ session: signIn(String(request.body.name)) });
  });

  routes.use(signedIn);

  // A page that was reloaded finds its ticket, its lobby or its match again here.
  routes.post("/me", async (_, response) => {
    const { player } = response.locals;
    const { ticket, match, lobby_id: lobby } = await matchmaker.getPlayer(player);
    const { rating } = await matchmaker.getRating("ranked", player);
    const game = match?.assignment?.url;
    response.json({ player, matchmakerUrl, rating, ticket: ticket?.id, lobby, game });
  });

  /** A second click, or a second tab, finds the player busy already. That is no error: the page goes there. */
  const unlessBusy = async (/** @type {string} */ player, /** @type {() => Promise<unknown>} */ enter) => {
    const busy = async () => {
      const { ticket, match, lobby_id: lobby } = await matchmaker.getPlayer(player);
      return Boolean(ticket ?? match ?? lobby);
    };
    try {
      if (!(await busy())) await enter();
    } catch (error) {
      if (!(await busy())) throw error;
    }
    return {};
  };

  routes.post("/queue", async (_, response) => {
    const id = response.locals.player;
    response.json(await unlessBusy(id, () => matchmaker.submit({ queue: "duel", players: [{ id }] })));
  });

  routes.post("/lobby", async (_, response) => {
    const id = response.locals.player;
    response.json(await unlessBusy(id, () => matchmaker.createLobby({ id }, { max_players: 2 })));
  });

  routes.post("/join", async (request, response) => {
    const id = response.locals.player;
    response.json(await unlessBusy(id, () => matchmaker.joinLobby(String(request.body.code), { id })));
  });

  routes.post("/token", async (request, response) => {
    const { ticket, lobby } = request.body;
    const { player } = response.locals;
    if (ticket) response.json(await matchmaker.issueToken(ticket, player));
    else response.json(await matchmaker.issueLobbyToken(lobby, { player_id: player, queues: ["duel"] }));
  });

  return routes;
}
