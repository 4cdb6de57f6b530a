// The platform: it knows who a player is, so it submits their ticket. The page then follows it by itself.
import express from "express";
import { MatchmakerError } from "redis-matchmaker-client";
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

  // A page that was reloaded finds its ticket or its match again here.
  routes.post("/me", async (_, response) => {
    const { player } = response.locals;
    const { ticket, match } = await matchmaker.getPlayer(player);
    const stored = await matchmaker.getRating("ranked", player).catch((error) => {
      if (!(error instanceof MatchmakerError && error.code === "not_found")) throw error;
    });
    response.json({ player, matchmakerUrl, rating: stored?.rating, ticket: ticket?.id, assignment: match?.assignment });
  });

  routes.post("/queue", async (_, response) => {
    const { id } = await matchmaker.submit({ queue: "duel", players: [{ id: response.locals.player }] });
    response.json({ ticket: id });
  });

  routes.post("/token", async (request, response) => {
    response.json(await matchmaker.issueToken(request.body.ticket, response.locals.player));
  });

  return routes;
}
