// One queue: what holds its players back, its charts, and who has waited longest.

import { queueButtons } from "../actions/buttons.js";
import { path } from "../api.js";
import { html } from "../dom.js";
import { clock, count, duration, heldBack, number, percent } from "../format.js";
import { drawn, load } from "../loading.js";
import { queueFigures } from "../overview/queues.js";
import { trendCharts } from "../overview/trends.js";
import {
  badge,
  code,
  empty,
  heading,
  name,
  note,
  notice,
  playerLink,
  subheading,
  table,
  ticketLink,
} from "../parts.js";
import { version } from "./configuration.js";

const TICKETS_SHOWN = 10;

export async function queuePage(id, { overview, seconds }) {
  const queue = overview.status.queues.find((one) => one.name === id);
  if (!queue) return [heading(name(id)), empty("The configuration has no such queue.")];
  const [holds, oldest] = await Promise.all([
    load(path`dashboard/holds?queue=${id}`, { seldom: true, version: queue.waiting > 0 }),
    load(path`v1/queues/${id}/tickets?limit=${TICKETS_SHOWN}`),
  ]);
  const waiter = ({ ticket, state }) => [
    ticketLink(ticket.id),
    ticket.players.map((player, index) => [index > 0 && ", ", playerLink(player.id)]),
    duration(state.waited),
  ];
  const gaveWay = Object.entries(queue.rules).map(([rule, { relaxed, broken }]) => [
    code(rule),
    number(relaxed),
    number(broken),
  ]);
  return [
    [heading(`Queue ${id}`, badge(queue.state), queueButtons(queue)), queueFigures(queue, overview)],
    [subheading("What holds players back"), drawn(holds, (found) => holdsOf(queue, found, holds.at, overview.status))],
    trendCharts(id, overview, seconds, { all: true }),
    overview.versions.length > 0 && [
      subheading("Changes of configuration in this time"),
      overview.versions.map((one) => version(one)),
    ],
    oldest.value?.length !== 0 && [
      subheading("Longest waits"),
      drawn(oldest, (found) => table({ Ticket: "rule", Players: "wide", Waited: "number" }, found.map(waiter))),
    ],
    gaveWay.length > 0 && [
      subheading("Matches in which a rule gave way, in total"),
      table({ Rule: "wide", Relaxed: "number", Broken: "number" }, gaveWay),
    ],
  ];
}

function holdsOf({ name: queue, state }, { waiting, sampled, holds }, at, status) {
  if (!holds.length) return empty("Nobody is waiting.");
  const players = holds.reduce((total, hold) => total + hold.players, 0);
  const worst = holds.find((hold) => hold.rule != null);
  const row = (hold) => [
    hold.rule == null ? "none" : code(hold.rule),
    percent(hold.players / players),
    [ticketLink(hold.ticket_id), html("div", { class: "note" }, hold.summary)],
  ];
  const shortages = status.waiting_for_game_servers.filter((one) => [queue, null].includes(one.queue));
  return [
    state === "paused" && notice("warn", "The queue is paused, so nobody is matched, whatever the rules allow."),
    shortages.map((one) => notice("warn", `The queue is ${heldBack(one)}.`)),
    notice(
      "told",
      worst
        ? [
            "The rule ",
            code(worst.rule),
            ` holds back the most players: ${number(worst.players)} of the ${number(players)} looked at.`,
          ]
        : `No rule holds these players back: too few are waiting, or ${status.workers.length ? "their match is about to be made" : "no worker is running to match them"}.`,
    ),
    table({ Rule: "rule", Players: "number", "For example": "wide" }, holds.map(row)),
    note(
      `From ${sampled < waiting ? `${sampled} of` : "all"} ${count(waiting, "waiting ticket")}, at ${clock(at)}. Each counts under the rule that is most in its way.`,
    ),
  ];
}
