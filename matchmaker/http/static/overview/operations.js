// Workers, the history, consumer groups and refusals.

import { count, duration, number } from "../format.js";
import { card, code, empty, figures, heading, muted, name, notice, table } from "../parts.js";

const MOST_ROWS = 20;

function listing(title, note, columns, rows, nothing) {
  return card(
    heading(title, note && muted(note)),
    rows.length ? table(columns, rows.slice(0, MOST_ROWS)) : empty(nothing),
    rows.length > MOST_ROWS && muted(`and ${number(rows.length - MOST_ROWS)} more`),
  );
}

function backlog({ unarchived, overdue, dropped, changes, starting }) {
  const matches = (n) => count(n, "match", "matches");
  return card(
    heading("History", muted("has yet to get")),
    overdue > 0 && notice("warn", `Redis keeps ${matches(overdue)} past retention for it. Is its database up?`),
    dropped > 0 && notice("bad", `It will never get ${matches(dropped)}, dropped at max_unarchived.`),
    starting && notice("warn", "Its starting record is unfinished, so it cannot yet restore everything."),
    figures([
      ["matches", number(unarchived)],
      ["lasting changes", number(changes)],
    ]),
  );
}

export function operations({ at, workers, consumers, refusals, history }) {
  const worker = (one) => [name(one.name), duration(at - one.started_at), `${duration(at - one.seen_at)} ago`];
  const group = (one) => [name(one.name), number(one.lag), number(one.pending)];
  const behind = [...consumers].sort((a, b) => b.lag - a.lag);
  const refused = Object.entries(refusals)
    .sort()
    .map(([kind, n]) => [code(kind), number(n)]);
  return [
    listing("Workers", null, { Name: "wide", Up: "number", Seen: "number" }, workers.map(worker), "None is running."),
    history && backlog(history),
    behind.length > 0 &&
      listing("Consumer groups", null, { Group: "wide", Lag: "number", Pending: "number" }, behind.map(group)),
    refused.length > 0 && listing("Refusals", "in total", { Code: "wide", Calls: "number" }, refused),
  ];
}
