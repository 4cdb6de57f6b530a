// The realm at a glance, and whatever needs an operator.

import { html } from "../dom.js";
import { count, covered, duration, number } from "../format.js";
import { code, muted, notice } from "../parts.js";

const STALLED_SECONDS = 15;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const warning = (...children) => notice("warn", children);
const tile = (label, value, note) => html("div", { class: "card" }, muted(label), html("b", {}, value), muted(note));

export function summary({ status, trends }) {
  const { queues, workers, last_tick_age: tickAge } = status;
  const oldest = queues.map((queue) => queue.oldest_wait).filter((wait) => wait != null);
  const overall = Object.values(trends)
    .map((trend) => trend.overall)
    .filter(Boolean);
  const longest = overall.toSorted((a, b) => a.start - b.start)[0];
  const perMinute = (field) => (overall.length ? sum(overall.map((period) => period[field])) : null);
  const bots = perMinute("bot_per_minute");
  const tiles = [
    tile(
      "Tickets waiting",
      number(sum(queues.map((queue) => queue.waiting - queue.visiting))),
      oldest.length ? `the oldest for ${duration(Math.max(...oldest))}` : "nobody is waiting",
    ),
    tile(
      "Human matches a minute",
      number(perMinute("human_per_minute")),
      overall.length
        ? `${bots > 0 ? `and ${number(bots)} with bots; ` : ""}average ${covered(longest, status.at)}`
        : "no history yet",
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
  return [
    status.behind_history &&
      notice("bad", [
        "Redis has lost changes that its history has. Joins, results and ratings are unavailable while a worker rolls ",
        "it forward. If no worker has the history's URL, run ",
        code("matchmaker history restore"),
        ".",
      ]),
    ...shortages.map(({ queue, message }) => warning(`${queue ? `Queue ${queue}` : "Every queue"} is ${message}.`)),
    !workers.length &&
      warning(
        "No worker is running, so windows do not widen and nothing is delivered. Start ",
        code("matchmaker worker"),
        ".",
      ),
    workers.length > 0 && tickAge > STALLED_SECONDS && warning(`No worker has ticked for ${duration(tickAge)}.`),
    dropped > 0 && warning(`${count(dropped, "event")} left the stream before every consumer group had them.`),
  ];
}
