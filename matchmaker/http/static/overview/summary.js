// The realm at a glance, and whatever needs an operator.

import { html } from "../dom.js";
import { count, covered, duration, heldBack, number } from "../format.js";
import { code, muted, notice } from "../parts.js";

const STALLED_SECONDS = 15;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const joined = (remarks) => remarks.filter(Boolean).join("; ");
const warning = (...children) => notice("warn", children);
const tile = (label, value, note) => html("div", { class: "card" }, muted(label), html("b", {}, value), muted(note));

export function summary({ status, rates }, ladders) {
  const { queues, workers, last_tick_age: tickAge } = status;
  const oldest = queues.map((queue) => queue.oldest_wait).filter((wait) => wait != null);
  const tickets = sum(queues.map((queue) => queue.waiting - queue.visiting));
  const players = sum(queues.map((queue) => queue.waiting_players - queue.visiting_players));
  const inLine = sum(ladders.map(({ value }) => value?.waiting.length ?? 0));
  const waiting = [
    players !== tickets && count(players, "player"),
    oldest.length > 0 && `the oldest for ${duration(Math.max(...oldest))}`,
    inLine > 0 && `${number(inLine)} in line for a ladder`,
  ];
  const made = rates && [
    rates.ladder_per_minute > 0 && `${number(rates.ladder_per_minute)} of them on ladders`,
    rates.bot_per_minute > 0 && `and ${number(rates.bot_per_minute)} with bots`,
    `average ${covered(rates, status.at)}`,
  ];
  const tiles = [
    tile("Tickets waiting", number(tickets), joined(waiting) || "nobody is waiting"),
    tile(
      "Human matches a minute",
      number(rates && rates.human_per_minute + rates.ladder_per_minute),
      made ? joined(made) : "no history yet",
    ),
    tile(
      "Live matches",
      number(status.live_matches),
      `${number(status.placing - status.aborting)} waiting for a server`,
    ),
    tile("Workers", number(workers.length), tickAge == null ? "no tick yet" : `last tick ${duration(tickAge)} ago`),
  ];
  return [notices(status), html("div", { class: "tiles" }, tiles)];
}

function notices(status) {
  const { workers, last_tick_age: tickAge, events_dropped: dropped, waiting_for_game_servers: shortages } = status;
  // No worker can check in or tick then, so starting one would not help.
  const blocked = ["read_only", "refusing_writes", "full"].includes(status.redis);
  return [
    ...shortages.map((one) => warning(`${one.queue ? `Queue ${one.queue}` : "Every queue"} is ${heldBack(one)}.`)),
    !blocked &&
      !workers.length &&
      warning(
        "No worker is running, so windows do not widen and nothing is delivered. Start ",
        code("matchmaker worker"),
        ".",
      ),
    !blocked &&
      workers.length > 0 &&
      tickAge > STALLED_SECONDS &&
      warning(`No worker has ticked for ${duration(tickAge)}.`),
    dropped > 0 && warning(`${count(dropped, "event")} left the stream before every consumer group had them.`),
  ];
}
