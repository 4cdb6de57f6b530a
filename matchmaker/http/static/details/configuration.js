// The configuration's history, from which any earlier version can be applied again.

import { buttons } from "../actions/buttons.js";
import { get } from "../api.js";
import { html } from "../dom.js";
import { moment } from "../format.js";
import { badge, code, empty, heading, list, muted, name, note, steady } from "../parts.js";

export async function configurationPage() {
  const versions = await get("v1/config/history");
  const beside = (one, index) => (index ? buttons(["rollback", { version: one.version }]) : badge("in force", "open"));
  return [
    heading("Configuration"),
    versions.length
      ? steady(versions.map((one, index) => version(one, beside(one, index))))
      : empty("None has been applied. Run ", code("matchmaker apply FILE"), "."),
    versions.length > 1 && note("Numbers have gaps, because pausing or resuming a queue takes one too."),
  ];
}

export function version({ version: number, at, by, reason, changes }, beside) {
  return html(
    "div",
    { class: "entry" },
    html(
      "div",
      { class: "heading" },
      html("b", {}, `Version ${number}`),
      muted(at != null && moment(at), by && [" by ", name(by)]),
      beside,
    ),
    reason && html("div", {}, name(reason)),
    changes.length > 0 && list(changes.map(code)),
  );
}
