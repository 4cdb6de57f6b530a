// The buttons for what the key may do. The server checks again, so this only spares a refusal.

import { html } from "../dom.js";
import { ACTIONS } from "./catalogue.js";

let held = [];

export function allow(roles) {
  held = roles;
}

// Each of `offers` is false, or an action's name, its subject and whether it is idle now. A refresh reuses
// elements, so a button carries its subject and has no listener of its own.
export function buttons(...offers) {
  const button = ([action, subject, idle = false]) =>
    held.includes(ACTIONS[action].role) &&
    html(
      "button",
      { type: "button", "aria-disabled": idle, "data-action": action, "data-subject": JSON.stringify(subject) },
      ACTIONS[action].label,
    );
  return html("div", { class: "actions" }, offers.filter(Boolean).map(button));
}

// All four are always there, so that none takes another's place under the pointer.
export function queueButtons({ name: queue, state }) {
  return buttons(
    ["pause", { queue }, state === "paused"],
    ["drain", { queue }, state === "draining"],
    ["resume", { queue }, state === "open"],
    ["clear", { queue }],
  );
}
