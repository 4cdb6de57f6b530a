// What has happened to a match, in one line or in full.

import { html } from "../dom.js";
import { clock, duration, moment, words } from "../format.js";
import { matchLink, muted, name, playerLink } from "../parts.js";

const STEPS_IN_A_LINE = 3;

// The record keeps a match's creation, and often its end, outside its timeline.
function steps({ created_at: created, ended_at: ended, status, timeline }) {
  const step = (at, type) => ({ at, type, detail: {} });
  const untold = ended != null && !timeline.some(({ type }) => type === status);
  return [step(created, "created"), ...timeline, ...(untold ? [step(ended, status)] : [])].sort((a, b) => a.at - b.at);
}

const since = (match, step) => `+${duration(step.at - match.created_at)}`;

export function briefTimeline(match) {
  const all = steps(match);
  const shown = all.slice(-STEPS_IN_A_LINE);
  const item = (step) => html("li", { title: since(match, step) }, words(step.type));
  return html("ol", { class: "steps" }, all.length > shown.length && html("li", {}, "…"), shown.map(item));
}

const DETAILS = {
  reconnect_by: moment,
  backfill: matchLink,
  player_ids: (ids) => ids.map((id, index) => [index > 0 && ", ", playerLink(id)]),
};
const asText = (value) => name(typeof value === "string" ? value : JSON.stringify(value));

export function timeline(match) {
  const detail = ([key, value]) => html("div", { class: "muted" }, `${words(key)}: `, (DETAILS[key] ?? asText)(value));
  const item = (step, index) =>
    html(
      "li",
      {},
      muted(index ? since(match, step) : clock(step.at)),
      html(
        "div",
        {},
        `${words(step.type)} `,
        step.player_id != null && playerLink(step.player_id),
        Object.entries(step.detail)
          .filter(([, value]) => value != null)
          .map(detail),
      ),
    );
  return html("ol", { class: "timeline" }, steps(match).map(item));
}
