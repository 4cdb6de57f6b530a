// @ts-check
// A part of a page that loads by itself, so that when it is slow or fails, the rest is still shown.

import { find } from "./api.js";
import { html } from "./dom.js";
import { clock, sentence } from "./format.js";
import { empty, notice } from "./parts.js";

const PATIENCE_MS = 1000;
const SELDOM_MS = 10_000;
const UNUSED_MS = 60_000;

// By URL: the last `value`, `at` what time it was asked for, any `problem` since, and the `request` under way.
const parts = new Map();

// For when what has been loaded is known to be out of date, or may no longer be shown.
export const forget = () => parts.clear();

async function ask(url, part, version) {
  const first = part.at == null;
  Object.assign(part, { asked: Date.now(), version });
  try {
    Object.assign(part, { value: await find(url), at: part.asked / 1000, problem: "" });
  } catch (error) {
    part.problem = error.message;
  }
  part.request = null;
  part.unshown = Date.now() - part.asked >= PATIENCE_MS;
  if (part.unshown && first && part.at != null) document.dispatchEvent(new Event("arrived"));
}

// A `seldom` part costs the server too much for every refresh. It is asked for sooner if its `version` changes.
export async function load(url, { seldom = false, version = "" } = {}) {
  for (const [other, { asked }] of parts) if (Date.now() - asked > UNUSED_MS) parts.delete(other);
  const part = parts.get(url) ?? { asked: 0 };
  parts.set(url, part);
  const due = !seldom || part.version !== version || Date.now() - part.asked >= SELDOM_MS;
  if (due && !part.request && !part.unshown) part.request = ask(url, part, version);
  const left = part.asked + PATIENCE_MS - Date.now();
  if (part.request) await Promise.race([part.request, new Promise((resolve) => setTimeout(resolve, left))]);
  part.unshown = false;
  const late = part.request && part.at != null && "The server is slow to answer";
  return { value: part.value, at: part.at, problem: part.problem || late || "" };
}

// What `draw` makes of a loaded part's value. One that is not current is dimmed, and says when it is from.
export function drawn({ value, at, problem }, draw) {
  if (at == null) return problem ? notice("warn", sentence(problem)) : empty("Loading…");
  return [
    html("div", {}, problem && notice("warn", `${sentence(problem)} This is from ${clock(at)}.`)),
    html("div", { class: problem ? "old" : null }, value != null && draw(value)),
  ];
}
