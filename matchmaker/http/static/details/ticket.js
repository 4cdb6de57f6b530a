// One ticket: why it waits or how it ended, and what its players asked for.

import { buttons } from "../actions/buttons.js";
import { find, path } from "../api.js";
import { html } from "../dom.js";
import { count, duration, moment, number, rating } from "../format.js";
import { drawn, load } from "../loading.js";
import {
  badge,
  code,
  empty,
  figures,
  heading,
  link,
  matchLink,
  name,
  note,
  notice,
  playerLink,
  subheading,
  table,
} from "../parts.js";

const SEE_ATTRIBUTES = ["platform", "moderator"];
const ACTIVE = ["waiting", "proposed", "placing"];

export const cancelButton = ({ ticket_id: id, status }) => buttons(ACTIVE.includes(status) && ["cancel", { id }]);

export async function ticketPage(id, { overview }) {
  // The explanation comes first, since it applies the deadlines that no worker has.
  const explained = await load(path`v1/tickets/${id}/explain`);
  const record = await find(path`dashboard/ticket?id=${id}`);
  if (!record) return [heading(name(id)), empty("There is no such ticket. Retention may have removed it.")];
  const { ticket, state } = record;
  return [
    heading(["Ticket ", name(id)], badge(state.status), cancelButton({ ticket_id: id, status: state.status })),
    drawn(explained, (told) => [sentences(told), workings(told)]),
    [
      subheading("As it was submitted"),
      figures([
        ["at", moment(record.created_at)],
        !overview.unrated.includes(state.queue) && ["matched by rating", rating(record.rating)],
        ...asked(ticket, ["also", "join", "region", "teams", "max_gap", "allow_bots", "no_fill", "attributes"]),
      ]),
      table(
        { Player: "rule", "": "wide" },
        ticket.players.map((player) => [playerLink(player.id), playerFacts(player)]),
      ),
      !overview.roles.some((role) => SEE_ATTRIBUTES.includes(role)) &&
        note("This key is not shown attributes or block lists. A moderator's is."),
    ],
  ];
}

export function playerFacts(player) {
  const pings = Object.entries(player.rtt).map(([region, ms]) => `${region} ${number(ms)} ms`);
  return figures(
    asked({ ...player, pings }, ["rating", "roles", "pings", "loadout", "guest", "blocked", "attributes"]),
  );
}

// Those of the fields that were given.
function asked(source, fields) {
  const shown = (value) => {
    if (Array.isArray(value)) return value.join(", ");
    if (typeof value === "boolean") return value ? "yes" : "";
    return typeof value === "object"
      ? Object.entries(value ?? {})
          .map(([key, one]) => `${key}: ${JSON.stringify(one)}`)
          .join(", ")
      : String(value);
  };
  return fields
    .map((field) => [field.replace("_", " "), shown(source[field] ?? null)])
    .filter(([, text]) => text)
    .map(([label, text]) => [label, name(text)]);
}

// The sentences are the server's, so that the page, the command and the API say the same. The style sheet adds the
// rules' names, which keeps them out of what is copied for a player.
export function sentences(told) {
  const line = ({ text, rules }) => [html("span", { "data-rules": rules.join(", ") || null }, text), " "];
  return notice("told", told.sentences.map(line), html("button", { type: "button", class: "copy" }, "Copy"));
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches?.(".copy")) return;
  const lines = [...target.parentElement.querySelectorAll("span")];
  try {
    await navigator.clipboard.writeText(lines.map((line) => line.textContent).join(" "));
    target.textContent = "Copied";
  } catch {
    // A page that is not served over TLS has no clipboard.
    getSelection().setBaseAndExtent(lines[0], 0, lines.at(-1), 1);
    target.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
});

// The figures behind a ticket's sentences.
export function workings(told) {
  return [
    figures([
      ["queue", link("queue", told.queue)],
      ["waited", duration(told.waited)],
      told.status === "waiting" && told.estimated_wait != null && ["whole wait (est.)", duration(told.estimated_wait)],
      told.requeues > 0 && ["requeued", count(told.requeues, "time")],
      told.match_id != null && ["match", matchLink(told.match_id)],
    ]),
    rulesIn(told),
    told.also.map((there) => [subheading("Also in ", link("queue", there.queue)), rulesIn(there)]),
  ];
}

function rulesIn(told) {
  const waiting = told.status === "waiting";
  const limit = (value) => (value == null ? "lifted" : String(value));
  const next = (rule) => (rule in told.next_limits ? limit(told.next_limits[rule]) : "");
  const limits = Object.entries(told.limits).map(([rule, value]) => [code(rule), limit(value), next(rule)]);
  const later = told.relaxes_in == null ? "" : `In ${duration(told.relaxes_in)}`;
  const obstacles = told.ruled_out.map(({ rule, message }) => [code(rule), message]);
  return [
    obstacles.length > 0 &&
      table({ Rule: "rule", [`Of the ${count(told.candidates, "nearest ticket")}`]: "wide" }, obstacles),
    limits.length > 0 &&
      table({ Limit: "wide", [waiting ? "In force" : "When its wait ended"]: "number", [later]: "number" }, limits),
  ];
}
