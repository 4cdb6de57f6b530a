// What an operator can do. An action's `plan` reads how things stand now, and gives the `question`, the
// `effect` in paragraphs, and `run`, which acts and says what came of it. With `asksAmount`, the effect is a
// function of the points typed, and with `places` each team's is asked for. The plan is made again before it is run:
// if its `basis` has changed, the operator is asked again. `moot` says why there is nothing left to do.

import { get, path, post } from "../api.js";
import { count, moment, number, points, rating, ratingMove, words } from "../format.js";
import { list, name } from "../parts.js";

const MOST_REFUNDS_LISTED = 12;

const signedBy = (url, { by, reason }) =>
  `${url}${url.includes("?") ? "&" : "?"}${new URLSearchParams({ by, reason })}`;
const asRole = (role) => role != null && [" as ", name(role)];
const names = (ids) => ids.map((id, index) => [index > 0 && ", ", name(id)]);

async function queueNamed(queue) {
  const found = (await get("v1/status")).queues.find((one) => one.name === queue);
  if (!found) throw new Error(`The configuration no longer has the queue ${queue}`);
  const players = found.waiting_players !== found.waiting ? ` (${count(found.waiting_players, "player")})` : "";
  return { state: found.state, waiting: count(found.waiting, "waiting ticket") + players };
}

function queueSwitch(verb, label, state, effect) {
  const plan = async ({ queue }) => {
    const now = await queueNamed(queue);
    return {
      question: `${label} queue ${queue}?`,
      basis: now.state,
      moot: now.state === state && `It is already ${state}.`,
      effect: [effect(now.waiting), state !== "open" && now.state !== "open" && `It is no longer ${now.state} then.`],
      async run(who) {
        await post(signedBy(path`v1/queues/${queue}/${verb}`, who));
        return `Queue ${queue} is ${state}.`;
      },
    };
  };
  return { role: "admin", label, plan };
}

// The player whom it is about comes first, and so is never among those left out.
function refunds(found, first) {
  const all = found.toSorted((a, b) => (b.player_id === first) - (a.player_id === first));
  const line = (one) => [name(one.player_id), `: ${points(one.rating)} on ${one.board}`, asRole(one.role)];
  const more = all.length - MOST_REFUNDS_LISTED;
  return (
    all.length > 0 && list([...all.slice(0, MOST_REFUNDS_LISTED).map(line), ...(more > 0 ? [`and ${more} more`] : [])])
  );
}

async function clear({ queue }) {
  const [{ waiting }, { others, partial }] = await Promise.all([
    queueNamed(queue),
    get(path`dashboard/sharing?queue=${queue}`),
  ]);
  const losses = Object.entries(others).map(([other, n]) => `${other} loses ${partial ? "at least " : ""}${number(n)}`);
  return {
    question: `Clear queue ${queue}?`,
    basis: Object.keys(others),
    effect: [
      `This cancels its ${waiting}, with no penalty. It cannot be undone: the players must queue again.`,
      losses.length > 0 && `Some of them also search other queues, and leave those too: ${losses.join(", ")}.`,
      partial && !losses.length && "Any of them that also search other queues leave those too.",
      "Tickets that are held for a match keep it.",
    ],
    async run(who) {
      const { cancelled } = await post(signedBy(path`v1/queues/${queue}/clear`, who));
      return `Cancelled ${count(cancelled, "ticket")} in queue ${queue}.`;
    },
  };
}

async function cancel({ id }) {
  const { ticket, state } = await get(path`dashboard/ticket?id=${id}`);
  return {
    question: ["Cancel ticket ", name(id), "?"],
    basis: state.status,
    moot: !["waiting", "proposed", "placing"].includes(state.status) && `It is already ${state.status}.`,
    effect: [
      [
        "This takes ",
        names(ticket.players.map((player) => player.id)),
        ` out of ${ticket.also.length ? "queues" : "queue"} ${[ticket.queue, ...ticket.also].join(", ")}, with no penalty. They must queue again.`,
      ],
      state.status === "proposed" && "Its ready-check ends, and the other players wait again.",
      state.status === "placing" && "Its match already waits for a server, so it is cancelled only if that fails.",
    ],
    async run(who) {
      const { status } = await post(signedBy(path`v1/tickets/${id}/cancel`, who));
      return status === "cancelled" ? "The ticket is cancelled." : `The ticket was not cancelled: it is ${status}.`;
    },
  };
}

async function closeLobby({ id }) {
  const { members, status } = await get(path`v1/lobbies/${id}`);
  return {
    question: ["Close lobby ", name(id), "?"],
    basis: [status, members.map((member) => member.id)],
    effect: [
      ["This sends ", names(members.map((member) => member.id)), " away, and its code stops working."],
      status === "queued" && "Its ticket is cancelled, with no penalty.",
      status === "playing" && "Its match goes on.",
    ],
    async run(who) {
      await post(signedBy(path`v1/lobbies/${id}/close`, who));
      return "The lobby is closed.";
    },
  };
}

async function voidMatch({ id }) {
  const match = await get(path`v1/matches/${id}`);
  return {
    question: ["Void match ", name(id), "?"],
    basis: [match.status, match.player_ids],
    moot: match.ended_at != null && `It has already ended: it is ${match.status}.`,
    effect: [
      `This ends the match for its ${count(match.player_ids.length, "player")}, with no result and no rating change. It cannot be undone.`,
      match.status !== "ready" && "Its tickets wait again.",
      match.timeline.some(({ type }) => type === "player_left") && "Those who left it are excused.",
      match.backfill_of != null &&
        match.status === "ready" &&
        "It is a backfill, so the match that it joined ends too.",
    ],
    async run({ by, reason }) {
      await post(path`v1/matches/${id}/void?by=${by}`, { reason });
      return "The match is void.";
    },
  };
}

const invalidatedBy = ({ timeline }) => timeline.findLast(({ type }) => type === "invalidated")?.detail.by;

async function invalidate({ id }) {
  const [{ result, timeline }, reversed] = await Promise.all([
    get(path`v1/matches/${id}`),
    get(path`dashboard/refunds?id=${id}`),
  ]);
  const who = invalidatedBy({ timeline });
  return {
    question: ["Invalidate the result of match ", name(id), "?"],
    basis: [result.ranks, reversed],
    moot: result.invalidated && `It has already been invalidated${who ? `, by ${who}` : ""}.`,
    effect: [
      reversed.length
        ? "This takes back its rating and XP changes. It cannot be undone."
        : "It changed no rating, so it is only marked as invalidated.",
      refunds(reversed),
    ],
    async run({ by, reason }) {
      const done = invalidatedBy(await post(path`v1/matches/${id}/invalidate`, { by, reason })) ?? by;
      return done === by ? "The result is invalidated." : `Nothing was done: ${done} invalidated it a moment before.`;
    },
  };
}

async function correct({ id }) {
  const { result, teams, player_ids: players } = await get(path`v1/matches/${id}`);
  const placeOf = (index) => 1 + result.ranks.filter((rank) => rank < result.ranks[index]).length;
  const label = ({ name: team, players: [first, ...others] }) =>
    first ? `${team} (${first.id}${others.length ? ` +${others.length}` : ""})` : team;
  const places = teams.map((team, index) => ({ team: label(team), place: placeOf(index) }));
  return {
    question: ["Correct the result of match ", name(id), "?"],
    basis: [result.ranks, result.invalidated],
    places,
    effect: [
      "Give each team's true place: 1 wins, and equal places draw. These are the reported ones.",
      result.invalidated && "The result was invalidated. It counts again, with these places.",
      result.changes.length
        ? `The ratings and XP of its ${count(players.length, "player")} move as if these had been reported, in later seasons too.`
        : "It changed no rating, so only its record changes.",
    ],
    async run(form) {
      const same = form.ranks.every((rank, index) => rank === places[index].place);
      if (same && !result.invalidated) throw new Error("Those are the places that it already has");
      await post(path`v1/matches/${id}/correct`, form);
      return "The result is corrected.";
    },
  };
}

async function invalidateAll({ id }) {
  const url = path`v1/players/${id}/invalidate`;
  const planned = await post(url, { by: "dashboard", reason: "preview", dry_run: true });
  const beyond = ({ out_of_reach: n }) =>
    n > 0 ? ` ${count(n, "game")} of theirs ${n === 1 ? "is" : "are"} out of reach, and still counted.` : "";
  return {
    question: ["Invalidate every result of ", name(id), "?"],
    basis: planned.match_ids,
    moot: !planned.match_ids.length && `They have no result that can be taken back.${beyond(planned)}`,
    effect: [
      `This takes back ${count(planned.match_ids.length, "result")}, for everybody who played in them. It cannot be undone.${beyond(planned)}`,
      refunds(planned.refunds, id),
    ],
    async run({ by, reason }) {
      const done = await post(url, { by, reason });
      return `Took back ${count(done.match_ids.length, "result")}.${beyond(done)}`;
    },
  };
}

async function pardon({ id }) {
  const { state, quit_penalty_until: quitUntil } = await get(path`dashboard/player?id=${id}`);
  const lifted = ({ offences, locked_until: until }, where = "") => {
    const counts = Object.entries(offences).map(([kind, n]) => count(n, words(kind)));
    return [
      counts.length > 0 && `This forgets ${counts.join(" and ")}${where}.`,
      until != null && `It lifts their lock-out${where}, which would last until ${moment(until)}.`,
    ];
  };
  const effect = [
    ...lifted(state),
    ...Object.entries(state.penalties).flatMap(([queue, own]) => lifted(own, ` in ${queue}`)),
    quitUntil != null && `It lifts their quit penalty, which would last until ${moment(quitUntil)}.`,
  ];
  return {
    question: ["Pardon ", name(id), "?"],
    basis: effect,
    moot: !effect.some(Boolean) && "They have nothing left to pardon.",
    effect,
    async run({ by, reason }) {
      const { pardoned } = await post(path`v1/players/${id}/pardon`, { by, reason });
      return pardoned ? "The player is pardoned." : "The player had nothing left to pardon.";
    },
  };
}

async function adjust({ board, id, role }) {
  const url = path`v1/boards/${board}/ratings/${id}`;
  const { ratings } = await get(path`dashboard/player?id=${id}`);
  const now = (await get(role == null ? url : url + path`?role=${role}`)).rating;
  const inEveryRole = role == null && Object.keys(ratings).some((named) => named.startsWith(`${board}/`));
  return {
    question: ["Adjust the rating of ", name(id), ` on ${board}`, asRole(role), "?"],
    basis: now,
    asksAmount: true,
    effect: (delta) => [
      `${delta ? `It moves ${ratingMove(now, now + delta)}` : `It is now ${rating(now)}`}. Their games and XP stay.`,
      inEveryRole && "Their rating in each role moves by as much.",
      role != null && "Their overall rating follows it.",
    ],
    async run(form, key) {
      return `The rating is now ${rating((await post(`${url}/adjust`, { ...form, key, role })).rating)}.`;
    },
  };
}

async function rollback({ version }) {
  const url = path`v1/config/rollback?version=${version}`;
  const { changes } = await post(`${url}&dry_run=true`);
  // Whoever confirms has read what it destroys.
  const forced = changes.some((line) => line.startsWith("warning:")) ? `${url}&force=true` : url;
  return {
    question: `Roll back to version ${version}?`,
    basis: changes,
    moot: !changes.length && "It is the same as the configuration in force, so there is nothing to do.",
    effect: ["It is applied at once, as a new version, with these changes:", list(changes)],
    run: async (who) =>
      (await post(signedBy(forced, who))).changes.length ? `Rolled back to version ${version}.` : "Nothing was changed.",
  };
}

export const ACTIONS = {
  pause: queueSwitch(
    "pause",
    "Pause",
    "paused",
    (waiting) =>
      `It makes no matches until it is resumed. It keeps its ${waiting} and takes new ones, and they may expire meanwhile.`,
  ),
  drain: queueSwitch(
    "drain",
    "Drain",
    "draining",
    (waiting) => `It refuses new tickets until it is resumed, and goes on matching its ${waiting}.`,
  ),
  resume: queueSwitch(
    "resume",
    "Resume",
    "open",
    (waiting) => `It takes new tickets and makes matches, beginning with its ${waiting}.`,
  ),
  clear: { role: "admin", label: "Clear", plan: clear },
  cancel: { role: "platform", label: "Cancel ticket", plan: cancel },
  closeLobby: { role: "moderator", label: "Close lobby", plan: closeLobby },
  void: { role: "moderator", label: "Void match", plan: voidMatch },
  invalidate: { role: "moderator", label: "Invalidate result", plan: invalidate },
  correct: { role: "moderator", label: "Correct result", plan: correct },
  invalidateAll: { role: "moderator", label: "Invalidate all results", plan: invalidateAll },
  pardon: { role: "moderator", label: "Pardon", plan: pardon },
  adjust: { role: "moderator", label: "Adjust rating", plan: adjust },
  rollback: { role: "admin", label: "Roll back", plan: rollback },
};
