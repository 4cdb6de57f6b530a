// Keeps the page up to date, and says so when it cannot.

import { hasKey, setKey } from "./api.js";
import { clock } from "./format.js";
import { inspect } from "./inspector.js";
import { draw, load } from "./realm.js";

const REFRESH_MS = 2000;
const STATES = { live: "Live", paused: "Paused", disconnected: "Disconnected", locked: "Locked" };

const $ = (id) => document.getElementById(id);
let shown = null;
let paused = false;
let latest = 0;
let timer;

function enter(state, problem = "") {
  document.body.dataset.state = state;
  // A screen reader announces every write to these two.
  if ($("connection").textContent !== STATES[state]) $("connection").textContent = STATES[state];
  if ($("problem").textContent !== problem) $("problem").textContent = problem;
  $("problem").hidden = !problem;
  $("unlock").hidden = state !== "locked";
  document.querySelector("main").hidden = state === "locked" || !shown;
}

function fail(error) {
  if (error.code === "unauthorized" || (error.code === "forbidden" && hasKey())) {
    enter("locked");
    $("inspector").close();
    $("refused").textContent = hasKey() ? "That key was refused. It must have the read-only role." : "";
    return $("key").focus();
  }
  const stale = shown ? ` What is shown is from ${clock(shown.overview.status.at)}.` : "";
  enter("disconnected", `${error.message}.${stale}${paused ? "" : " Trying again."}`);
}

async function refresh() {
  clearTimeout(timer);
  const request = ++latest;
  try {
    const loaded = await load(Number($("range").value));
    if (request !== latest) return;
    draw((shown = loaded));
    enter(paused ? "paused" : "live");
    await inspect(shown.overview.boards);
  } catch (error) {
    if (request === latest) fail(error);
  }
  const watching = !paused && !document.hidden && document.body.dataset.state !== "locked";
  if (request === latest && watching) timer = setTimeout(refresh, REFRESH_MS);
}

function onSubmit(form, handle) {
  $(form).addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

onSubmit("look-up", () => {
  location.hash = new URLSearchParams({ player: $("player").value });
});
onSubmit("unlock", () => {
  setKey($("key").value.trim());
  $("unlock").reset();
  refresh();
});
$("pause").addEventListener("click", () => {
  paused = !paused;
  $("pause").textContent = paused ? "Resume" : "Pause";
  refresh();
});
$("range").addEventListener("change", refresh);
document.addEventListener("visibilitychange", () => document.hidden || paused || refresh());
window.addEventListener("hashchange", () => inspect(shown?.overview.boards ?? []));
refresh();
