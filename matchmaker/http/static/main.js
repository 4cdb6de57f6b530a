// Keeps the page up to date, and says so when it cannot.

import { onAction } from "./actions/confirming.js";
import { dropKey, hasKey, setKey } from "./api.js";
import { doubt, inspect } from "./details/inspector.js";
import { withoutHolding } from "./dom.js";
import { clock, sentence } from "./format.js";
import { forget } from "./loading.js";
import { faultOf } from "./overview/faults.js";
import { draw, loadRealm, wipe } from "./overview/realm.js";

const REFRESH_MS = 2000;
const STATES = { live: "Live", frozen: "Frozen", disconnected: "Disconnected", locked: "Locked" };

const $ = (id) => document.getElementById(id);
const isLocked = () => document.body.dataset.state === "locked";
let shown = null;
let frozen = false;
let latest = 0;
let timer;

function say(id, text) {
  // A screen reader announces every write to these.
  if ($(id).textContent !== text) $(id).textContent = text;
}

function enter(state, problem = "", title = STATES[state]) {
  document.body.dataset.state = state;
  say("connection", title);
  say("problem", problem);
  // The drawer covers the page's notice.
  say("fault", state === "faulty" ? problem : "");
  $("problem").hidden = !problem;
  $("fault").hidden = state !== "faulty";
  $("lock").hidden = !hasKey();
  $("unlock").hidden = state !== "locked";
  document.querySelector("main").hidden = !shown;
}

// Nothing that a key has loaded stays in the page, so only the server can unlock it.
function lock(refusal = "") {
  latest++;
  clearTimeout(timer);
  shown = null;
  dropKey();
  forget();
  wipe();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const id of ["details", "question", "effect"]) $(id).replaceChildren();
  enter("locked");
  $("refused").textContent = refusal;
  $("key").focus();
}

function fail(error) {
  if (error.code === "unauthorized" || (error.code === "forbidden" && hasKey())) {
    return lock(hasKey() ? "That key was refused. It must have the read-only role." : "");
  }
  if (isLocked()) return lock(`The key could not be checked. ${sentence(error.message)}`);
  const stale = shown ? ` What is shown is from ${clock(shown.overview.status.at)}.` : "";
  enter("disconnected", `${sentence(error.message)}${stale}${frozen ? "" : " Trying again."}`);
  doubt(error.message);
  forget();
}

async function refresh() {
  clearTimeout(timer);
  const request = ++latest;
  let drawer;
  try {
    const loaded = await loadRealm(Number($("range").value));
    if (request !== latest) return;
    draw((shown = loaded));
    const [title, meaning] = faultOf(shown.overview.status) ?? [];
    if (title) enter("faulty", meaning, title);
    else enter(frozen ? "frozen" : "live");
    doubt(frozen ? "The view is frozen" : "");
    drawer = inspect(shown);
  } catch (error) {
    if (request === latest) fail(error);
  }
  if (request === latest && !frozen && !document.hidden) timer = setTimeout(refresh, REFRESH_MS);
  await drawer;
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
$("lock").addEventListener("click", () => lock());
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
onAction(() => {
  forget();
  return withoutHolding(refresh);
});
$("range").addEventListener("change", refresh);
document.addEventListener("visibilitychange", () => document.hidden || frozen || isLocked() || refresh());
document.addEventListener("arrived", () => shown && inspect(shown));
window.addEventListener("hashchange", () => shown && inspect(shown));
refresh();
