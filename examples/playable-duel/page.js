// The player's own client. It holds no API key: only a token for its own ticket or lobby.
import { Matchmaker, MatchmakerError } from "redis-matchmaker-client";

/** @typedef {{ticket?: string, lobby?: string, game?: string}} Place */
/** @typedef {Place & {player: string, matchmakerUrl: string, rating: number}} Me */

const RETRY_MS = 2000;
/** @type {Record<string, string>} */
const ENDINGS = {
  declined: "You declined.",
  accept_timeout: "Time ran out before you accepted.",
  ticket_ttl: "Time ran out, and no opponent was found.",
  heartbeat_ttl: "You were offline for too long.",
};
/** @type {Record<string, string>} */
const NOT_JOINED = {
  not_found: "No lobby has that code.",
  conflict: "That lobby is full.",
  rate_limited: "That was too many wrong codes. Wait a minute.",
};

const element = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const isAway = (/** @type {unknown} */ error) => error instanceof MatchmakerError && error.code === "unavailable";

// Whatever the page is doing. It stops when the page moves on, so that a late answer cannot undo the next screen.
let scene = new AbortController();

/** @param {string} text @param {Record<string, () => Promise<unknown>>} [actions] a button for each */
function show(text, actions = {}) {
  element("status").textContent = text;
  const buttons = Object.entries(actions).map(([textContent, act]) =>
    Object.assign(document.createElement("button"), { textContent, onclick: () => attempt(act) }),
  );
  element("actions").replaceChildren(...buttons);
}

/** @param {boolean} connected */
function onConnection(connected) {
  element("away").textContent = connected ? "" : "The server is away. Trying again…";
}

/** A refusal means that things have moved on, which the stream tells. @param {() => Promise<unknown>} act */
async function attempt(act) {
  try {
    await act();
  } catch (error) {
    if (isAway(error)) return resume();
    if (!(error instanceof MatchmakerError)) throw error;
  }
}

/** @param {string} path */
async function post(path, body = {}) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  let response, reply;
  try {
    response = await fetch(`${path}?session=${sessionStorage.session}`, request);
    reply = await response.json();
  } catch (cause) {
    throw new MatchmakerError({ code: "unavailable", message: "The server is away." }, 0, { cause });
  }
  if (response.status === 401) {
    sessionStorage.clear();
    location.reload();
  }
  if (!response.ok) throw new MatchmakerError(reply, response.status);
  return reply;
}

/** Goes on from wherever this player is, which also serves a reloaded tab and a second one. */
async function resume(news = "") {
  scene.abort();
  const { signal } = (scene = new AbortController());
  try {
    /** @type {Me} */
    const me = await post("/api/me");
    signal.throwIfAborted();
    onConnection(true);
    element("sign-in").hidden = element("rope").hidden = element("join").hidden = true;
    element("me").textContent = `${me.player}, rated ${Math.round(me.rating)}`;
    if (me.game) return play(me.game, signal);
    if (me.ticket) return await wait(me, me.ticket, signal);
    if (me.lobby) return await gather(me, me.lobby, news, signal);
    element("join").hidden = false;
    show(news || "Ready when you are.", {
      "Find a duel": () => post("/api/queue").then(() => resume()),
      "Play a friend": () => post("/api/lobby").then(() => resume()),
    });
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof MatchmakerError)) throw error;
    onConnection(!isAway(error));
    setTimeout(() => signal.aborted || resume(news), RETRY_MS);
  }
}

/** @param {Me} me @param {Place} subject */
function withToken({ matchmakerUrl }, subject) {
  const key = async () => (await post("/api/token", subject)).token;
  return new Matchmaker({ baseUrl: matchmakerUrl, key, retries: 1, timeout: 10 });
}

/** @param {Me} me @param {string} ticket @param {AbortSignal} signal @returns {Promise<void>} */
async function wait(me, ticket, signal) {
  const matchmaker = withToken(me, { ticket });
  /** @type {{acceptBy?: number | null, accepted?: boolean} | undefined} */
  let proposal;
  let ending = "The match was called off.";
  const searching = (/** @type {string} */ news) => {
    proposal = undefined;
    show(`${news}Looking for an opponent…`, { Cancel: () => matchmaker.cancel(ticket) });
  };
  const accept = async () => {
    const own = Object.assign(proposal ?? {}, { accepted: true });
    show("Waiting for your opponent to accept…");
    own.acceptBy = (await matchmaker.accept(ticket, me.player)).accept_by;
  };
  const proposing = () => {
    if ((proposal ??= {}).accepted) return;
    show("An opponent is found.", { Accept: accept, Decline: () => matchmaker.decline(ticket, me.player) });
  };
  for await (const update of matchmaker.follow(ticket, { signal, onConnection })) {
    if (update.type === "match.proposed") {
      proposing();
    } else if (update.type === "ticket.waiting") {
      // Had time run out before this player accepted, their own ticket would have ended.
      const lapsed = update.at >= (proposal?.acceptBy ?? Infinity);
      searching(proposal ? `Your opponent ${lapsed ? "did not accept in time" : "declined"}. ` : "");
    } else if (update.type === "ticket.state") {
      const { status, reason, assignment } = update.data;
      if (assignment) return play(String(assignment.url), signal);
      if (status === "waiting") searching("");
      if (status === "proposed") proposing();
      if (reason) ending = ENDINGS[reason] ?? "You have left the queue.";
    }
  }
  return resume(ending);
}

/** @param {Me} me @param {string} lobby @param {string} news @param {AbortSignal} signal @returns {Promise<void>} */
async function gather(me, lobby, news, signal) {
  const matchmaker = withToken(me, { lobby });
  const Leave = () => matchmaker.leaveLobby(lobby, me.player);
  const say = (/** @type {string} */ text, actions = {}) => show(`${news} ${text}`.trim(), { ...actions, Leave });
  for await (const update of matchmaker.followLobby(lobby, { signal, onConnection })) {
    if (update.type === "lobby.left") news = `${update.data.player_id} has left.`;
    if (update.type === "lobby.joined") news = "";
    if (update.type !== "lobby.state") continue;
    const { code, leader, members, match } = update.data;
    if (match?.assignment) return play(String(match.assignment.url), signal);
    const friend = members.find((member) => member.id !== me.player);
    const ready = members.every((member) => member.ready || member.id === leader);
    if (match) say("Starting…");
    else if (!friend) say(`Tell your friend the code ${code}.`);
    else if (leader === me.player && !ready) say(`Waiting for ${friend.id} to get ready…`);
    else if (!ready) say(`You are with ${friend.id}.`, { Ready: () => matchmaker.setReady(lobby, me.player) });
    else if (leader !== me.player) say(`Waiting for ${friend.id} to start…`);
    else say(`${friend.id} is ready.`, { Start: () => matchmaker.startLobby(lobby, { queue: "duel" }) });
  }
  return resume("You have left the lobby.");
}

/** @param {string} url @param {AbortSignal} signal */
function play(url, signal) {
  const game = new EventSource(`${url}?session=${sessionStorage.session}`);
  signal.addEventListener("abort", () => game.close());
  game.onopen = () => onConnection(true);
  game.onerror = () => {
    if (game.readyState !== game.CLOSED) return onConnection(false);
    setTimeout(() => signal.aborted || resume("That game is over."), RETRY_MS);
  };
  game.onmessage = ({ data }) => {
    const { opponent, lead, paused, begun, over, won, change } = JSON.parse(data);
    if (over && !begun) return resume(`${opponent} did not come, so the match is off.`);
    if (over && won === null) return resume("The match was called off.");
    const moved = change ? ` Your rating went from ${Math.round(change.before)} to ${Math.round(change.after)}.` : "";
    if (over) return resume(`You ${won ? "won" : "lost"}.${moved}`);
    Object.assign(element("rope"), { hidden: false, value: lead });
    const text = paused ? `Waiting for ${opponent} to connect…` : `Get five pulls ahead of ${opponent}!`;
    if (element("status").textContent !== text) show(text, paused ? {} : { Pull: () => post(`${url}/pull`) });
  };
}

element("join").onsubmit = async (event) => {
  event.preventDefault();
  const refusal = await post("/api/join", { code: element("code").value }).catch((error) => error);
  await resume(refusal.code && (NOT_JOINED[refusal.code] ?? "That did not work. Try again."));
};
element("sign-in").onsubmit = async (event) => {
  event.preventDefault();
  const { session } = await post("/api/sign-in", { name: element("name").value }).catch(() => ({}));
  if (!session) return show("The server is away. Try again.");
  sessionStorage.session = session;
  await resume();
};
if (sessionStorage.session) resume();
