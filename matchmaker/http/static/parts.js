// Small pieces that several panels use.

import { html } from "./dom.js";

const ID_SHOWN = 8;
const TONES = {
  open: "good",
  ready: "good",
  matched: "good",
  won: "good",
  playing: "good",
  waiting: "info",
  queued: "info",
  proposed: "info",
  placing: "info",
  locked: "warn",
  paused: "warn",
  draining: "warn",
  expired: "warn",
  disconnected: "warn",
  failed: "bad",
  lost: "bad",
  flagged: "bad",
  invalidated: "bad",
  bot: "bot",
};

export const badge = (text, kind = text) => html("span", { class: `badge ${TONES[kind] ?? ""}` }, text);
export const muted = (...children) => html("span", { class: "muted" }, children);
export const empty = (...children) => html("p", { class: "empty" }, children);
export const code = (text) => html("code", {}, text);
export const card = (...children) => html("section", { class: "card" }, children);
export const heading = (title, ...beside) => html("div", { class: "heading" }, html("h2", {}, title), beside);

// Isolated, so that a right-to-left mark in a name cannot reorder what stands beside it.
export const name = (text) => html("bdi", {}, text);

export const notice = (tone, ...children) => html("p", { class: `notice ${tone}` }, children);
export const note = (...children) => html("p", { class: "note" }, children);
export const subheading = (...children) => html("h3", {}, children);
export const list = (items) =>
  html(
    "ul",
    {},
    items.map((item) => html("li", {}, item)),
  );

// Stands still, with all that is in it, while the pointer or the focus is there (dom.js).
export const steady = (...children) => html("div", { class: "steady" }, children);

// Only an id that the matchmaker made up is shortened: the beginning of a chosen one may be like many others.
export const shortened = (id) => (/^[0-9a-f]{16,}$/.test(id) ? id.slice(0, ID_SHOWN) : id);

export const link = (kind, id, text = id, more = {}) =>
  html("a", { href: `#${new URLSearchParams({ [kind]: id, ...more })}` }, name(text));
export const pager = (...links) => html("p", { class: "pager" }, links);
export const playerLink = (id) => link("player", id);
export const ticketLink = (id) => html("code", {}, link("ticket", id));
export const matchLink = (id) =>
  html("code", { class: shortened(id) === id ? null : "short" }, link("match", id, shortened(id)));

export function figures(entries) {
  const figure = ([label, value]) => html("div", {}, html("dt", {}, label), html("dd", {}, value));
  return html("dl", { class: "figures" }, entries.filter(Boolean).map(figure));
}

// `columns` maps each title to its cells' class.
export function table(columns, rows) {
  const classes = Object.values(columns);
  const row = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell, i) => html(tag, { class: classes[i] }, cell)),
    );
  const head = html("thead", {}, row("th", Object.keys(columns)));
  return steady(
    html(
      "table",
      {},
      head,
      html(
        "tbody",
        {},
        rows.map((cells) => row("td", cells)),
      ),
    ),
  );
}
