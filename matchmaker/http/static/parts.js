// Small pieces that several panels use.

import { html } from "./dom.js";

const TONES = {
  open: "good", ready: "good", matched: "good",
  waiting: "info", proposed: "info", placing: "info",
  paused: "warn", draining: "warn", expired: "warn", disconnected: "warn",
  failed: "bad", flagged: "bad", invalidated: "bad",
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

const link = (kind, id, text) => html("a", { href: `#${new URLSearchParams({ [kind]: id })}` }, name(text));
export const playerLink = (id) => link("player", id, id);
export const matchLink = (id, text = id) => link("match", id, text);

export function figures(entries) {
  const figure = ([label, value]) => html("div", {}, html("dt", {}, label), html("dd", {}, value));
  return html("dl", { class: "figures" }, entries.filter(Boolean).map(figure));
}

// `columns` maps each title to its cells' class.
export function table(columns, rows) {
  const classes = Object.values(columns);
  const row = (tag, cells) => html("tr", {}, cells.map((cell, i) => html(tag, { class: classes[i] }, cell)));
  const head = html("thead", {}, row("th", Object.keys(columns)));
  return html("table", {}, head, html("tbody", {}, rows.map((cells) => row("td", cells))));
}
