// Reads out a chart's values, at the pointer, under a finger, or where the arrow keys have moved to.

const MOVES = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -1e9, End: 1e9 };

// The `plot` that is being read, and the `key` and `index` of its stop.
let place = null;

const plotOf = (event) => event.target.closest?.(".plot");
const stopsOf = (plot) => [...plot.querySelectorAll(".stop")];

function clear() {
  place?.plot.querySelector(".stop.on")?.classList.remove("on");
  place?.plot.querySelector(".readout")?.replaceChildren();
  place = null;
}

function read(plot, wanted) {
  clear();
  const stops = stopsOf(plot);
  const index = Math.max(0, Math.min(wanted, stops.length - 1));
  const stop = stops[index];
  if (!stop) return;
  place = { plot, index, key: stop.dataset.key };
  stop.classList.add("on");
  plot.querySelector(".readout").textContent = stop.textContent;
  plot.setAttribute("aria-valuenow", index);
  plot.setAttribute("aria-valuetext", stop.textContent);
}

function point(event) {
  const plot = plotOf(event);
  if (!plot) return;
  const away = stopsOf(plot).map((stop) => Math.abs(stop.getBoundingClientRect().x - event.clientX));
  read(plot, away.indexOf(Math.min(...away)));
}

document.addEventListener("pointermove", point);
document.addEventListener("pointerdown", (event) => (plotOf(event) ? point(event) : clear()));
// A finger leaves as it lifts, which is when its values can first be seen.
document.addEventListener("pointerout", ({ pointerType, target, relatedTarget }) => {
  const plot = place?.plot;
  if (pointerType === "touch" || !plot?.contains(target) || plot.contains(relatedTarget)) return;
  if (!plot.matches(":focus-visible")) clear();
});
document.addEventListener("focusin", (event) => {
  if (plotOf(event) && plotOf(event) !== place?.plot) read(plotOf(event), Infinity);
});
document.addEventListener("focusout", (event) => plotOf(event) === place?.plot && clear());
document.addEventListener("keydown", (event) => {
  const plot = plotOf(event);
  if (!plot || !(event.key in MOVES) || event.altKey || event.metaKey) return;
  event.preventDefault();
  read(plot, (plot === place?.plot ? place.index : Infinity) + MOVES[event.key]);
});
// A refresh moves the stops along, and the reading stays with its own.
document.addEventListener("rendered", () => {
  if (!place) return;
  const same = stopsOf(place.plot).findIndex((stop) => stop.dataset.key === place.key);
  read(place.plot, same < 0 ? place.index : same);
});
