// The player's own client. It holds no API key: only a token for its own ticket.
import { Matchmaker } from "redis-matchmaker-client";

const element = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @param {string} text @param {Record<string, () => Promise<unknown>>} [actions] a button for each */
function show(text, actions = {}) {
  element("status").textContent = text;
  const buttons = Object.entries(actions).map(([textContent, act]) =>
    Object.assign(document.createElement("button"), { textContent, onclick: () => act().catch(failed) }),
  );
  element("actions").replaceChildren(...buttons);
}

/** @param {Error} error */
function failed(error) {
  show(error.message, { "Try again": () => resume() });
}

/** @param {string} path */
async function post(path, body = {}) {
  const headers = { "content-type": "application/json" };
  const url = `${path}?session=${sessionStorage.session}`;
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  if (response.status === 401) {
    sessionStorage.clear();
    location.reload();
  }
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.message);
  return reply;
}

/** Goes on from wherever this player is, which also serves a reloaded tab. */
async function resume(news = "Ready when you are.") {
  const me = await post("/api/me");
  element("sign-in").hidden = element("rope").hidden = true;
  element("me").textContent = `${me.player}, ${me.rating === undefined ? "unrated" : `rated ${Math.round(me.rating)}`}`;
  if (me.ticket) return wait(me, me.ticket);
  if (me.assignment) return play(me.assignment.url);
  show(news, { "Find a duel": async () => wait(me, (await post("/api/queue")).ticket) });
}

/**
 * @param {{player: string, matchmakerUrl: string}} me
 * @param {string} ticket
 * @returns {Promise<void>}
 */
async function wait({ player, matchmakerUrl }, ticket) {
  const key = async () => (await post("/api/token", { ticket })).token;
  const matchmaker = new Matchmaker({ baseUrl: matchmakerUrl, key });
  const searching = () => show("Looking for an opponent…", { Cancel: () => matchmaker.cancel(ticket) });
  const proposing = () =>
    show("An opponent is found.", {
      Accept: () => {
        show("Waiting for your opponent to accept…");
        return matchmaker.accept(ticket, player);
      },
      Decline: () => matchmaker.decline(ticket, player),
    });
  for await (const update of matchmaker.follow(ticket, { heartbeatEvery: 5 })) {
    const state = update.type === "ticket.state" ? update.data : undefined;
    if (update.type === "ticket.waiting" || state?.status === "waiting") searching();
    if (update.type === "match.proposed" || state?.status === "proposed") proposing();
    if (state?.assignment) return play(String(state.assignment.url));
  }
  return resume("You have left the queue.");
}

/** @param {string} url */
function play(url) {
  const game = new EventSource(`${url}?session=${sessionStorage.session}`);
  game.onerror = () => game.readyState === game.CLOSED && failed(new Error("That game is over."));
  game.onmessage = ({ data }) => {
    const { opponent, lead, paused, over, won, change } = JSON.parse(data);
    if (over) {
      game.close();
      const moved = change && `Your rating went from ${Math.round(change.before)} to ${Math.round(change.after)}.`;
      return resume(moved ? `You ${won ? "won" : "lost"}. ${moved}` : "The match was called off.").catch(failed);
    }
    Object.assign(element("rope"), { hidden: false, value: lead });
    const text = paused ? `Waiting for ${opponent} to connect…` : `Get five pulls ahead of ${opponent}!`;
    if (element("status").textContent !== text) show(text, paused ? {} : { Pull: () => post(`${url}/pull`) });
  };
}

element("sign-in").onsubmit = async (event) => {
  event.preventDefault();
  sessionStorage.session = (await post("/api/sign-in", { name: element("name").value })).session;
  await resume().catch(failed);
};
if (sessionStorage.session) resume().catch(failed);
