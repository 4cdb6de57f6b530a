// Stands in for your platform's sign-in: anyone may take any name.
import { randomUUID } from "node:crypto";

/** @type {Map<unknown, string>} */
const players = new Map();

/** @param {string} name */
export function signIn(name) {
  const session = randomUUID();
  players.set(session, name);
  return session;
}

/**
 * Leaves the caller's id in `response.locals.player`.
 * @type {import("express").RequestHandler}
 */
export function signedIn(request, response, next) {
  response.locals.player = players.get(request.query.session);
  if (response.locals.player) return next();
  response.status(401).json({ message: "Sign in first." });
}
