// The audit trail, newest first, a page at a time.

import { get, path } from "../api.js";
import { html } from "../dom.js";
import { moment, number, ratingMove, words } from "../format.js";
import { empty, figures, heading, link, list, muted, name, playerLink, steady } from "../parts.js";

// As many as the server gives.
const PAGE = 50;
const MOST_CHANGES_SHOWN = 10;
// The kind of page that each action's subject has.
const SUBJECTS = {
  pause: "queue",
  drain: "queue",
  resume: "queue",
  clear_queue: "queue",
  close_lobby: "lobby",
  cancel: "ticket",
  void: "match",
  invalidate: "match",
  correct: "match",
  pardon: "player",
  adjust_rating: "player",
  erase_rating: "player",
};

export async function auditPage(before) {
  const entries = await get(before ? path`dashboard/audit?before=${before}` : "dashboard/audit");
  return [
    heading("Audit trail", before !== "" && link("audit", "", "Newest entries")),
    entries.length
      ? steady(entries.map(entry))
      : empty(before ? "There are no older entries." : "No operator has acted yet."),
    entries.length === PAGE && link("audit", entries.at(-1).id, "Older entries"),
  ];
}

function entry({ at, action, subject, by, reason, board, details, changes }) {
  const change = (one) => [
    playerLink(one.player_id),
    " ",
    ratingMove(one.before.rating, action === "erase_rating" ? null : one.after.rating),
    one.board && [" on ", name(one.board)],
    one.role != null && [" as ", name(one.role)],
  ];
  const more = changes.length - MOST_CHANGES_SHOWN;
  const facts = Object.entries({ board, ...details }).filter(([, value]) => value != null);
  return html(
    "div",
    { class: "entry" },
    html(
      "div",
      { class: "heading" },
      html("b", {}, words(action)),
      action in SUBJECTS ? link(SUBJECTS[action], subject) : name(subject),
      muted(moment(at), by && [" by ", name(by)]),
    ),
    reason && html("div", {}, name(reason)),
    facts.length > 0 && figures(facts.map(([key, value]) => [words(key), name(typeof value === "object" ? JSON.stringify(value) : String(value))])),
    changes.length > 0 &&
      list([...changes.slice(0, MOST_CHANGES_SHOWN).map(change), ...(more > 0 ? [`and ${number(more)} more`] : [])]),
  );
}
