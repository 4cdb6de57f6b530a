// A studio's program. test_typescript.py compiles it against the installed package, and gives it a server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { data, Matchmaker, type Options } from "redis-matchmaker-client";

// The second address is the same server behind bad_network.py.
const [baseUrl, badUrl] = process.argv.slice(2);
const backend = new Matchmaker({ baseUrl, key: "key" });

/** Cuts each event stream after its first whole frame that has an id, as a bad network would. */
const cutting: Options["fetch"] = async (request) => {
  const response = await fetch(request);
  if (!request.url.includes("/events") || !response.body) return response;
  let text = "";
  const cut = new TransformStream<string, string>({
    transform(more, onward) {
      text += more;
      const whole = /^[^]*?^id: [^]*?\n\n/m.exec(text)?.[0];
      if (!whole) return;
      onward.enqueue(whole);
      onward.terminate();
    },
  });
  const frames = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(cut);
  return new Response(frames.pipeThrough(new TextEncoderStream()), response);
};

test("two players accept and play to a result, over connections that keep breaking", async () => {
  const play = async (player: string, ticket: string, onWaiting: () => void) => {
    const key = async () => (await backend.issueToken(ticket, player)).token;
    const own = new Matchmaker({ baseUrl, key, fetch: cutting });
    const events: string[] = [];
    for await (const update of own.follow(ticket)) {
      if (update.type !== "ticket.state") events.push(update.type);
      if (update.type === "match.ready") await backend.assign(update.data.id, { host: "game-1" });
      if (update.type !== "ticket.state") continue;
      if (update.data.status === "waiting") onWaiting();
      if (update.data.status === "proposed") await own.accept(ticket, player);
    }
    return events;
  };
  const queue = async (id: string) => (await backend.submit({ queue: "duel", players: [{ id }] })).id;
  const ticket = await queue("eu/ann");
  let second: Promise<string[]> | undefined;
  const events = await play("eu/ann", ticket, () => (second ??= queue("bob").then((id) => play("bob", id, () => {}))));
  await second;
  assert.deepEqual(events.slice(0, 2), ["match.proposed", "match.ready"]);
  assert.equal(new Set(events).size, events.length);
  const { match_id, assignment } = await backend.getTicket(ticket);
  assert.deepEqual(assignment, { host: "game-1" });
  const { result } = await backend.report(match_id ?? "", [1, 2]);
  assert.deepEqual(result?.changes.map((change) => change.after).sort(), [1484, 1516]);
  assert.equal((await backend.getRating("ranked", "eu/ann")).games, 1);
});

test("a submit whose reply was lost is repeated with the same id", async () => {
  let calls = 0;
  const losing = async (request: Request) => {
    const response = await fetch(request);
    if (++calls === 1) throw new TypeError("connection reset");
    return calls === 2 ? new Response("Bad Gateway", { status: 502 }) : response;
  };
  const wanted = { queue: "duel", players: [{ id: "cy" }] };
  const { id } = await new Matchmaker({ baseUrl, key: "key", fetch: losing }).submit(wanted);
  assert.equal(calls, 3);
  await assert.rejects(backend.submit(wanted), { code: "already_queued", status: 409, ticketId: id });
  await backend.cancel(id);
});

test("a write that is not known to be safe is sent once", async () => {
  let calls = 0;
  const away = new Matchmaker({ baseUrl, retries: 1, fetch: () => Promise.reject(new TypeError(`down ${++calls}`)) });
  await assert.rejects(away.api.POST("/v1/tick"), { code: "unavailable", status: 0 });
  assert.equal(calls, 1);
  await assert.rejects(data(away.api.GET("/v1/status")), { code: "unavailable" });
  assert.equal(calls, 3);
});

test("following keeps a ticket alive, renews a refused token, and stops on request", async () => {
  const { id } = await backend.submit({ queue: "brief", players: [{ id: "di", rating: 1500 }] });
  const own = new Matchmaker({ baseUrl, key: async () => (await backend.issueToken(id, "di", 1)).token });
  const following = async () => {
    for await (const update of own.follow(id, { heartbeatEvery: 0.5, signal: AbortSignal.timeout(4000) })) {
      assert.equal(update.type, "ticket.state");
    }
  };
  await assert.rejects(following, { name: "TimeoutError" });
  assert.equal((await own.cancel(id)).status, "cancelled");
  await assert.rejects(backend.follow("nobody").next(), { code: "not_found" });
});

test("a reply that stalls or is cut short is asked for again, and then is a typed error", async () => {
  const { id } = await new Matchmaker({ baseUrl: badUrl, key: "key", timeout: 2 }).submit({
    queue: "brief",
    players: [{ id: "ed", rating: 9000 }],
  });
  assert.equal((await new Matchmaker({ baseUrl: badUrl, key: "key" }).cancel(id)).status, "cancelled");
  const once = new Matchmaker({ baseUrl: badUrl, key: "key", retries: 0 });
  await assert.rejects(once.getTicket(id), { name: "MatchmakerError", code: "unavailable" });
  const unframed = async () => new Response('{"id": "t', { headers: { "content-type": "application/json" } });
  await assert.rejects(new Matchmaker({ baseUrl, retries: 0, fetch: unframed }).getTicket(id), { code: "unavailable" });
});

test("friends meet by a code and play each other, over a bad network", async () => {
  const platform = new Matchmaker({ baseUrl: badUrl, key: "key" });
  const { id, code } = await platform.createLobby({ id: "flo" }, { public: true, attributes: { map: "a&b=c" } });
  assert.deepEqual((await platform.listLobbies({ map: "a&b=c" })).map((one) => one.id), [id]);
  await platform.joinLobby(code.toLowerCase(), { id: "gil" });
  const play = async (player_id: string) => {
    const key = async () => (await backend.issueLobbyToken(id, { player_id, queues: ["duel"] })).token;
    const own = new Matchmaker({ baseUrl: badUrl, key });
    let played: string[] | undefined;
    for await (const update of own.followLobby(id)) {
      if (update.type !== "lobby.state" || played) continue;
      const { leader, members, match } = update.data;
      played = match?.player_ids.sort();
      if (played) await own.leaveLobby(id, player_id);
      else if (leader !== player_id && !members[1].ready) await own.setReady(id, player_id);
      else if (leader === player_id && members[1].ready) await own.startLobby(id, { queue: "duel" });
    }
    return played;
  };
  assert.deepEqual(await Promise.all(["flo", "gil"].map(play)), [["flo", "gil"], ["flo", "gil"]]);
});

test("following says when the server is away, and ends with a match that never had a server", async () => {
  const { id } = await backend.submit({ queue: "brief", players: [{ id: "hal", rating: 0 }] });
  const { match_id } = await backend.submit({ queue: "brief", players: [{ id: "ida", rating: 0 }] });
  let failures = 2;
  const late = (request: Request) => (failures-- > 0 ? Promise.reject(new TypeError("down")) : fetch(request));
  const told: boolean[] = [];
  const own = new Matchmaker({ baseUrl, key: "key", retries: 0, fetch: late });
  for await (const update of own.follow(id, { onConnection: (connected) => told.push(connected) })) {
    if (update.type === "ticket.state") await backend.report(match_id ?? "", [1, 2]);
  }
  assert.deepEqual(told, [false, true]);
});
