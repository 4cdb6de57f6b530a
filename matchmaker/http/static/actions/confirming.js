// Names an action's effect, asks who does it and why, and only then acts.

import { html, render } from "../dom.js";
import { sentence } from "../format.js";
import { name } from "../parts.js";
import { ACTIONS } from "./catalogue.js";

const STORED_NAME = "matchmaker.by";
const OUTCOME_SHOWN_MS = 8000;
const CHANGED = "Nothing was done, because this changed while you were looking. Read it again before you confirm.";
const IN_DOUBT = " It may still have taken effect, so look before you try again.";

const $ = (id) => document.getElementById(id);
const dialog = $("confirm");
const form = dialog.querySelector("form");
const { delta, by, reason } = form.elements;
let plan = null;
let replan = null;
// Names this confirmation, so that the server applies it once however often it is sent.
let key = "";
let latest = 0;
let timer;

function fail(message) {
  $("failure").textContent = message;
  $("failure").hidden = !message;
}

function showEffect() {
  const parts = plan.moot ? [plan.moot] : plan.asksAmount ? plan.effect(delta.valueAsNumber) : plan.effect;
  render(
    $("effect"),
    parts.filter(Boolean).map((part) => (part instanceof Element ? part : html("p", {}, part))),
  );
}

const placeField = ({ team, place }, _, all) =>
  html(
    "label",
    {},
    html("span", {}, "Place of ", name(team)),
    html("input", { type: "number", min: 1, max: all.length, value: place, required: "" }),
  );

function show(made) {
  plan = made;
  render($("question"), plan.question);
  showEffect();
  $("amount").hidden = delta.disabled = !plan.asksAmount;
  $("places").replaceChildren(...(plan.places ?? []).map(placeField));
  $("proceed").disabled = Boolean(plan.moot);
}

const basisOf = ({ basis, moot }) => JSON.stringify([basis, moot]);

async function ask(action, subject) {
  const request = ++latest;
  plan = null;
  replan = () => action.plan(subject);
  key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  form.reset();
  $("places").replaceChildren();
  $("changed").hidden = true;
  by.value = sessionStorage.getItem(STORED_NAME) ?? "";
  $("amount").hidden = delta.disabled = $("proceed").disabled = true;
  $("question").textContent = $("proceed").textContent = action.label;
  render($("effect"), "Working out the effect…");
  fail("");
  dialog.showModal();
  (by.value ? reason : by).focus();
  try {
    const made = await replan();
    if (request !== latest) return;
    show(made);
    if (plan.asksAmount) delta.focus();
  } catch (error) {
    if (request !== latest) return;
    render($("effect"), []);
    fail(sentence(error.message));
  }
}

function tell(outcome) {
  clearTimeout(timer);
  for (const line of document.querySelectorAll(".outcome")) {
    // While the drawer is open, all behind it is hidden from a screen reader.
    line.textContent = $("inspector").contains(line) === $("inspector").open ? outcome : "";
  }
  if (outcome) timer = setTimeout(tell, OUTCOME_SHOWN_MS, "");
}

async function proceed() {
  const request = latest;
  sessionStorage.setItem(STORED_NAME, by.value.trim());
  // A second press must not adjust a rating twice.
  $("proceed").disabled = true;
  fail("");
  const filled = {
    by: by.value.trim(),
    reason: reason.value.trim(),
    ...(plan.asksAmount && { delta: delta.valueAsNumber }),
    ...(plan.places && { ranks: [...$("places").querySelectorAll("input")].map((one) => one.valueAsNumber) }),
  };
  let sent = false;
  try {
    // A colleague may have acted since the question was put.
    const now = await replan();
    if (request !== latest || !dialog.open) return;
    $("changed").textContent = CHANGED;
    $("changed").hidden = basisOf(now) === basisOf(plan);
    if (!$("changed").hidden) return show(now);
    sent = true;
    const outcome = await now.run(filled, key);
    if (request === latest) dialog.close();
    tell(outcome);
  } catch (error) {
    const inDoubt = sent && ["unreachable", "unavailable"].includes(error.code);
    const problem = sentence(error.message) + (inDoubt ? IN_DOUBT : "");
    if (request !== latest || !dialog.open) return tell(`That failed: ${problem}`);
    fail(problem);
    $("proceed").disabled = false;
  }
}

// `refresh` is called after each attempt.
export function onAction(refresh) {
  document.addEventListener("click", ({ target }) => {
    const { action, subject } = target.dataset ?? {};
    if (!action || target.ariaDisabled === "true") return;
    ask(ACTIONS[action], JSON.parse(subject));
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    proceed().then(refresh);
  });
  delta.addEventListener("input", showEffect);
  $("back").addEventListener("click", () => dialog.close());
}
