// Keeps the page up to date, and says so when it cannot.

import { onAction } from "./actions/confirming.js";
import { dropKey, forget, hasKey, setKey } from "./api.js";
import { doubt, inspect } from "./details/inspector.js";
import { clock, sentence } from "./format.js";
import { draw, load } from "./overview/realm.js";

const REFRESH_MS = 2000;
const STATES = { live: "Live", frozen: "Frozen", disconnected: "Disconnected", locked: "Locked" };

const $ = (id) => document.getElementById(id);
let shown = null;
let frozen = false;
let latest = 0;
let timer;

function enter(state, problem = "") {
  document.body.dataset.state = state;
  // A screen reader announces every write to these two.
  if ($("connection").textContent !== STATES[state]) $("connection").textContent = STATES[state];
  if ($("problem").textContent !== problem) $("problem").textContent = problem;
  $("problem").hidden = !problem;
  $("lock").hidden = !hasKey();
  $("unlock").hidden = state !== "locked";
  document.querySelector("main").hidden = state === "locked" || !shown;
}

function fail(error) {
  if (error.code === "unauthorized" || (error.code === "forbidden" && hasKey())) {
    enter("locked");
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    $("refused").textContent = hasKey() ? "That key was refused. It must have the read-only role." : "";
    return $("key").focus();
  }
  const stale = shown ? ` What is shown is from ${clock(shown.overview.status.at)}.` : "";
  enter("disconnected", `${sentence(error.message)}${stale}${frozen ? "" : " Trying again."}`);
  doubt(error.message);
  forget();
}

async function refresh() {
  clearTimeout(timer);
  const request = ++latest;
  try {
    const loaded = await load(Number($("range").value));
    if (request !== latest) return;
    draw((shown = loaded));
    enter(frozen ? "frozen" : "live");
    doubt(frozen ? "The view is frozen" : "");
    inspect(shown);
  } catch (error) {
    if (request === latest) fail(error);
  }
  const watching = !frozen && !document.hidden && document.body.dataset.state !== "locked";
  if (request === latest && watching) timer = setTimeout(refresh, REFRESH_MS);
}

function onSubmit(form, handle) {
  $(form).addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

onSubmit("look-up", () => {
  location.hash = new URLSearchParams({ search: $("sought").value });
});
onSubmit("unlock", () => {
  setKey($("key").value.trim());
  $("unlock").reset();
  refresh();
});
$("lock").addEventListener("click", () => {
  dropKey();
  forget();
  refresh();
});
$("freeze").addEventListener("click", () => {
  frozen = !frozen;
  $("freeze").textContent = frozen ? "Unfreeze" : "Freeze view";
  refresh();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input") || $("confirm").open) return;
  event.preventDefault();
  $("inspector").close();
  $("sought").focus();
  $("sought").select();
});
onAction(refresh);
$("range").addEventListener("change", refresh);
document.addEventListener("visibilitychange", () => document.hidden || frozen || refresh());
window.addEventListener("hashchange", () => shown && inspect(shown));
refresh();
