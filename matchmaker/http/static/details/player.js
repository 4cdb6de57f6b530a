// One player: where they stand now, their penalties, ratings, matches and tickets.

import { buttons } from "../actions/buttons.js";
import { get, path } from "../api.js";
import { html } from "../dom.js";
import { count, duration, moment, sentence, words } from "../format.js";
import { drawn, load } from "../loading.js";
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
  pager,
  subheading,
  table,
  ticketLink,
} from "../parts.js";
import { pastTickets } from "./past_tickets.js";
import { boardSection } from "./ratings.js";
import { boardChange, outcome } from "./results.js";
import { cancelButton, sentences, workings } from "./ticket.js";

const REACHES = {
  retention: "Their past is what Redis still keeps. To keep more, set ",
  tickets: "Their past is only that of their last few tickets. For all of it, set ",
};

export async function playerPage(id, { overview }, address) {
  const before = address.get("before");
  // The explanation comes first, since it applies the deadlines that no worker has.
  const explained = await load(path`v1/players/${id}/explain`);
  const standing = await get(path`dashboard/player?id=${id}`);
  const { state, ratings } = standing;
  // Their past is read again whenever their present has moved on, so that the two agree.
  const version = JSON.stringify([
    Object.values(ratings).map((one) => [one.rating, one.games]),
    [...state.recent, ...state.matches].map((one) => [one.id, one.status]),
  ]);
  const url = path`dashboard/past?id=${id}` + (before ? path`&before=${before}` : "");
  const [loaded, tickets] = await Promise.all([
    load(url, { seldom: true, version }),
    pastTickets(state, overview, address),
  ]);
  const unloaded = loaded.problem || (loaded.at == null && "It is still loading");
  const past = { matches: [], points: [], ...loaded.value, ...(unloaded && { problem: unloaded }) };
  const told = explained.value?.ticket;
  const penalized = penalties(standing, overview.status.at);
  const sections = [
    explained.value !== null && drawn(explained, sentences),
    state.lobby_id != null && html("p", {}, "In lobby ", link("lobby", state.lobby_id)),
    state.matches.map((match) => html("p", {}, "In match ", matchLink(match.id), " ", badge(match.status))),
    penalized,
    told && [
      titled(["Latest ticket ", ticketLink(told.ticket_id), " ", badge(told.status)], cancelButton(told)),
      workings(told),
    ],
    Object.entries(ratings).map(([named, rating]) => {
      const [{ role }, [board]] = [rating, named.split("/")];
      const offer = buttons(overview.boards.includes(board) && ["adjust", { board, id, role }]);
      return [
        titled([`Rating on ${board}`, role != null && [" as ", name(role)]], offer),
        boardSection(
          rating,
          past.points.filter((point) => point.board === board && point.role === role),
        ),
      ];
    }),
    (past.matches.length > 0 || before != null || Object.keys(ratings).length > 0) && pastMatches(id, past, before),
    tickets,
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

function pastMatches(id, { matches, older }, before) {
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
  // Results may lie behind any number of other matches, so the button does not go by this page.
  return [
    titled(before ? "Older matches" : "Latest matches", buttons(["invalidateAll", { id }])),
    matches.length
      ? table({ Match: "id", Outcome: "wide", "Board rating": "number" }, matches.map(row))
      : empty("None is kept."),
    pager(
      before != null && link("player", id, "Latest matches"),
      older && link("player", id, "Older matches", { before: matches.at(-1).id }),
    ),
  ];
}
