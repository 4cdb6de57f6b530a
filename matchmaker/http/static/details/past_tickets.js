// @ts-check
// A player's tickets: the last few from Redis, and with a history all that it keeps, a page at a time.

import { path } from "../api.js";
import { html } from "../dom.js";
import { count, duration, moment, rating, words } from "../format.js";
import { drawn, load } from "../loading.js";
import { badge, link, matchLink, muted, name, pager, subheading, table, ticketLink } from "../parts.js";
import { playerFacts } from "./ticket.js";

const PAGE = 20;
const COLUMNS = { Ticket: "wide", Outcome: null, Waited: "number" };

export async function pastTickets({ id, recent }, { status }, address) {
  const before = address.get("tickets_before");
  const titled = (...children) => [subheading(before ? "Older tickets" : "Latest tickets"), children];
  const inRedis = new Set(recent.map((ticket) => ticket.id));
  const row = (state, record) => cells(state, record, id, inRedis.has(state.id));
  const alone = () => recent.length > 0 && table(COLUMNS, recent.map((state) => row(state)));
  if (!status.history) return recent.length > 0 && titled(alone());

  const url = path`v1/players/${id}/tickets?limit=${PAGE + 1}` + (before ? path`&before=${before}` : "");
  const loaded = await load(url, { seldom: true, version: recent.map((ticket) => ticket.id + ticket.status).join() });
  if (loaded.value?.length === 0 && !recent.length && !before) return false;
  const draw = (records) => {
    const page = records.slice(0, PAGE);
    // Those that wait, or ended a moment ago, are not in the history yet.
    const newer = before ? [] : recent.filter((state) => !records.some((one) => one.state.id === state.id));
    return [
      table(COLUMNS, [...newer.map((state) => row(state)), ...page.map((one) => row(one.state, one))]),
      pager(
        before != null && link("player", id, "Latest tickets"),
        records.length > PAGE && link("player", id, "Older tickets", { tickets_before: page.at(-1).state.id }),
      ),
    ];
  };
  return titled(drawn(loaded, draw), loaded.at == null && alone());
}

function cells(state, record, playerId, hasPage) {
  const own = record?.ticket.players.find((player) => player.id === playerId);
  const facts = record && [
    moment(record.created_at),
    `matched by ${rating(record.rating)}`,
    record.ticket.players.length > 1 && `party of ${record.ticket.players.length}`,
    record.requeues > 0 && `requeued ${count(record.requeues, "time")}`,
  ];
  return [
    [
      hasPage ? ticketLink(state.id) : html("code", {}, name(state.id)),
      " ",
      muted([state.queue, ...(record?.ticket.also ?? []).filter((queue) => queue !== state.queue)].join(", ")),
      facts && html("div", { class: "note" }, facts.filter(Boolean).join("; ")),
      own && playerFacts(own),
    ],
    [
      badge(state.status),
      state.reason != null && html("div", { class: "note" }, name(words(state.reason))),
      state.status === "matched" && html("div", { class: "note" }, matchLink(state.match_id)),
    ],
    duration(state.waited),
  ];
}
