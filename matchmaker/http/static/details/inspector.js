// The drawer for one subject. The address names it, so it can be linked to.

import { html, keepPlace, render } from "../dom.js";
import { clock, sentence } from "../format.js";
import { empty, link, note } from "../parts.js";
import { auditPage } from "./audit.js";
import { boardPage } from "./board.js";
import { configurationPage } from "./configuration.js";
import { lobbyPage } from "./lobby.js";
import { matchPage } from "./match.js";
import { playerPage } from "./player.js";
import { queuePage } from "./queue.js";
import { searchPage } from "./search.js";
import { ticketPage } from "./ticket.js";

// Each takes the subject's id, what the overview has loaded and the whole address, and gives the page's sections.
const PAGES = new Map(
  Object.entries({
    search: searchPage,
    player: playerPage,
    ticket: ticketPage,
    match: matchPage,
    lobby: lobbyPage,
    queue: queuePage,
    board: boardPage,
    configuration: configurationPage,
    audit: auditPage,
  }),
);

const drawer = document.getElementById("inspector");
const details = document.getElementById("details");
const stale = document.getElementById("stale");
// What the drawer is on: its `hash`, `at` what time it was last loaded, and any `problem` since.
let visit = null;
let realmProblem = "";
let latest = 0;

drawer.addEventListener("close", () => {
  if (drawer.open) return;
  visit = null;
  keepPlace(null);
  history.replaceState(null, "", location.pathname + location.search);
});
drawer.addEventListener("click", ({ target, detail: clicks }) => {
  if (target !== drawer && target.id !== "close") return;
  drawer.close();
  // The focus goes back to a link, and would hold its list still for somebody who uses the pointer.
  if (clicks) document.activeElement.blur();
});

// Why nothing that is shown can be taken as current; empty once it can.
export function doubt(problem = realmProblem) {
  realmProblem = problem;
  const cause = visit?.at && (problem || visit.problem);
  const text = cause ? `${sentence(cause)} What is shown is from ${clock(visit.at)}.` : "";
  if (stale.textContent !== text) stale.textContent = text;
  stale.hidden = !text;
}

function begin(hash) {
  visit = { hash };
  details.replaceChildren(empty("Loading…"));
  doubt();
  if (!drawer.open) {
    keepPlace(document.activeElement);
    drawer.showModal();
  }
  details.focus({ preventScroll: true });
  drawer.scrollTop = 0;
}

export async function inspect(shown) {
  const { hash } = location;
  const address = new URLSearchParams(hash.slice(1));
  const [subject, ...namesakes] = [...address].filter(([kind]) => PAGES.has(kind));
  if (!subject) return drawer.close();
  if (visit?.hash !== hash || !drawer.open) begin(hash);
  const [mine, request] = [visit, ++latest];
  // A slow answer is still shown, unless a later one has overtaken it.
  const overtaken = () => visit !== mine || mine.answered > request;
  try {
    const sections = await PAGES.get(subject[0])(subject[1], shown, address);
    if (overtaken()) return;
    const also = namesakes.map(([kind, id]) => note(`There is also a ${kind} with this id: `, link(kind, id)));
    // An empty section keeps its place, so that a refresh does not turn one list into another.
    render(
      details,
      [also, ...sections].map((section) => html("section", {}, section)),
    );
    Object.assign(mine, { answered: request, at: shown.overview.status.at, problem: "" });
  } catch (error) {
    if (overtaken()) return;
    mine.problem = error.message;
    if (!mine.at) render(details, empty(sentence(error.message)));
  }
  doubt();
}
