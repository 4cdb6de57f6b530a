// One player: where they stand now, their penalties, ratings, matches and tickets.

import { buttons } from "../actions/buttons.js";
import { find, get, getSeldom, path } from "../api.js";
import { html } from "../dom.js";
import { count, duration, moment, sentence, words } from "../format.js";
import {
  badge,
  code,
  empty,
  heading,
  link,
  matchLink,
  muted,
  name,
  note,
  notice,
  subheading,
  table,
  ticketLink,
} from "../parts.js";
import { boardSection } from "./ratings.js";
import { boardChange, outcome } from "./results.js";
import { cancelButton, sentences, workings } from "./ticket.js";

const REACHES = {
  retention: "Their past is what Redis still keeps. To keep more, set ",
  tickets: "Their past is only that of their last few tickets. For all of it, set ",
};

export async function playerPage(id, { overview }) {
  const [said, standing, past] = await Promise.all([
    find(path`v1/players/${id}/explain`),
    get(path`dashboard/player?id=${id}`),
    getSeldom(path`dashboard/past?id=${id}`).catch((error) => ({ matches: [], points: [], problem: error.message })),
  ]);
  const { state, ratings } = standing;
  const told = said?.ticket;
  const penalized = penalties(standing, overview.status.at);
  const sections = [
    said && sentences(said),
    state.lobby_id != null && html("p", {}, "In lobby ", link("lobby", state.lobby_id)),
    state.matches.map((match) => html("p", {}, "In match ", matchLink(match.id), " ", badge(match.status))),
    penalized,
    told && [
      titled(["Latest ticket ", ticketLink(told.ticket_id), " ", badge(told.status)], cancelButton(told)),
      workings(told),
    ],
    Object.entries(ratings).map(([board, rating]) => {
      const offer = buttons(overview.boards.includes(board) && ["adjust", { board, id }]);
      return [
        titled(`Rating on ${board}`, offer),
        boardSection(
          rating,
          past.points.filter((point) => point.board === board),
        ),
      ];
    }),
    past.matches.length > 0 && pastMatches(id, past.matches),
    state.recent.length > 0 && recentTickets(state.recent),
  ];
  const known = sections.flat().some(Boolean);
  const title = heading(["Player ", name(id)]);
  if (!known && !past.problem)
    return [title, empty("This player has no recent ticket, match or rating. Ids are case-sensitive.")];
  return [
    title,
    ...sections,
    !penalized && note("No offence counts against them, and they have no penalty."),
    reach(past),
  ];
}

const titled = (title, offers) => html("div", { class: "heading titled" }, subheading(title), offers);

function reach({ reach: how, problem }) {
  if (problem) return notice("warn", `Their past may be incomplete: ${sentence(problem)}`);
  return how in REACHES && note(REACHES[how], code("MATCHMAKER_HISTORY_URL"), ".");
}

function penalties({ state, quit_penalty_until: quitUntil }, now) {
  const until = (at) => `until ${moment(at)}, which is ${duration(at - now)} from now.`;
  const standing = ({ offences, locked_until: lockedUntil }, queue) => {
    const counts = Object.entries(offences).map(([kind, n]) => count(n, kind));
    return [
      lockedUntil != null && notice("bad", `Locked out of ${queue ?? "every queue"} ${until(lockedUntil)}`),
      counts.length > 0 && html("p", {}, `Not yet forgiven${queue ? ` in ${queue}` : ""}: ${counts.join(" and ")}.`),
    ];
  };
  const lines = [
    ...standing(state),
    ...Object.entries(state.penalties).flatMap(([queue, own]) => standing(own, queue)),
    quitUntil != null &&
      notice("warn", `After leaving a match, they meet only players who queue after them ${until(quitUntil)}`),
  ];
  return lines.some(Boolean) && [titled("Penalties", buttons(["pardon", { id: state.id }])), lines];
}

function pastMatches(id, matches) {
  const row = (match) => {
    const team = match.teams.findIndex(({ players }) => players.some((seat) => seat.id === id));
    const left = match.teams[team]?.players.some((seat) => seat.id === id && seat.state === "left");
    return [
      [matchLink(match.id), html("div", { class: "muted" }, match.queue)],
      [
        match.result ? outcome(match.result, team) : badge(match.status),
        left && badge("left"),
        match.reason != null && muted(name(words(match.reason))),
        html("div", { class: "note" }, moment(match.ended_at)),
      ],
      boardChange(match.result, id),
    ];
  };
  const stands = matches.some(({ result }) => result && !result.invalidated);
  return [
    titled("Latest matches", buttons(stands && ["invalidateAll", { id }])),
    table({ Match: "id", Outcome: "wide", "Board rating": "number" }, matches.map(row)),
  ];
}

function recentTickets(recent) {
  const row = (ticket) => [
    [ticketLink(ticket.id), " ", muted(ticket.queue)],
    [badge(ticket.status), ticket.reason != null && html("div", { class: "note" }, name(words(ticket.reason)))],
    duration(ticket.waited),
  ];
  return [subheading("Recent tickets"), table({ Ticket: "wide", Outcome: null, Waited: "number" }, recent.map(row))];
}
