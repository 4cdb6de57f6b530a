// The buttons for what the key may do. The server checks again, so this only spares a refusal.

import { html } from "../dom.js";
import { ACTIONS } from "./catalogue.js";

let held = [];

export function allow(roles) {
  held = roles;
}

// Each of `offers` is an action's name and its subject, or false. A refresh reuses elements, so a button
// carries its subject and has no listener of its own.
export function buttons(...offers) {
  const button = ([action, subject]) =>
    held.includes(ACTIONS[action].role) &&
    html("button", { type: "button", "data-action": action, "data-subject": JSON.stringify(subject) }, ACTIONS[action].label);
  return html("div", { class: "actions" }, offers.filter(Boolean).map(button));
}

export function queueButtons({ name: queue, state }) {
  return buttons(
    [state === "paused" ? "resume" : "pause", { queue }],
    [state === "draining" ? "resume" : "drain", { queue }],
    ["clear", { queue }],
  );
}
