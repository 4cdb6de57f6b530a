// Queues two players, follows them to an assignment and reports the result. Needs Node 18 or later.
//
//   matchmaker up
//   node examples/duel.mjs [http://127.0.0.1:8000]
//
// If the server has keys, set MATCHMAKER_API_KEY.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const base = (process.argv[2] ?? "http://127.0.0.1:8000").replace(/\/$/, "");
const key = process.env.MATCHMAKER_API_KEY?.split(",")[0].trim();
const patience = AbortSignal.timeout(60_000);

async function request(method, path, body) {
  const response = await fetch(`${base}/v1${path}`, {
    method,
    headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    body: body && JSON.stringify(body),
    signal: patience,
  });
  if (!response.ok) {
    const { code, message } = await response.json();
    throw new Error(`${code}: ${message}`);
  }
  return response;
}

const call = async (...args) => (await request(...args)).json();

async function* events(path) {
  let unread = "";
  for await (const text of (await request("GET", path)).body.pipeThrough(new TextDecoderStream())) {
    const frames = (unread + text).split("\n\n");
    unread = frames.pop();
    for (const frame of frames) {
      const field = (name) => frame.split("\n").find((line) => line.startsWith(name))?.slice(name.length);
      if (field("data: ")) yield { type: field("event: "), data: JSON.parse(field("data: ")) };
    }
  }
}

async function play(player) {
  // With an id of our own, a submit whose reply was lost is safe to repeat.
  const id = randomUUID();
  await call("POST", "/tickets", { id, queue: "duel", players: [{ id: player }] });
  console.log(`${player} is queued`);
  // A server that stops ends its streams. A new one opens with the current state, so nothing is missed.
  for (; ; await sleep(1000)) {
    for await (const { type, data: state } of events(`/tickets/${encodeURIComponent(id)}/events`)) {
      if (type !== "ticket.state") continue;
      if (["cancelled", "expired"].includes(state.status)) throw new Error(`${player}: ${state.reason}`);
      if (state.assignment) {
        console.log(`${player} plays at ${JSON.stringify(state.assignment)}`);
        return state.match_id;
      }
    }
  }
}

try {
  const run = randomUUID().slice(0, 4);
  const players = [`ann-${run}`, `bob-${run}`];
  // In a busy queue, each may meet somebody else.
  for (const id of new Set(await Promise.all(players.map(play)))) {
    const path = `/matches/${encodeURIComponent(id)}`;
    const { teams } = await call("GET", path);
    const ranks = teams.map((_, place) => place + 1);
    const { result } = await call("POST", `${path}/report`, { ranks });
    console.log(`${teams[0].players[0].id} wins`);
    for (const change of result.changes) {
      console.log(`${change.player_id}: ${Math.round(change.before)} -> ${Math.round(change.after)}`);
    }
  }
} catch (error) {
  console.error(error.cause ? `no answer from ${base}; is \`matchmaker up\` running?` : error.message);
  process.exit(1);
}
