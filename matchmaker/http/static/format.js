// Numbers and times as people read them. What is unknown is a dash, never a zero.

const UNKNOWN = "–";
const LATE_SECONDS = 20;
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const small = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const moved = new Intl.NumberFormat("en", { maximumFractionDigits: 1, signDisplay: "exceptZero", useGrouping: false });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const dated = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });

export const number = (value) => (value == null ? UNKNOWN : (Math.abs(value) < 10 ? small : whole).format(value));
export const compact = (value) => short.format(value);
export const rating = (value) => String(Math.round(value));
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
export const words = (name) => name.replaceAll("_", " ");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const scale = (factor) => (factor == null ? UNKNOWN : `×${factor}`);
// Every change of rating is rounded here, so that a result and its refund read alike on every page.
export const points = (change) => moved.format(change);
export const sentence = (text) => (/[.?!]$/.test(text) ? text : `${text}.`);
export const moment = (seconds) => (seconds == null ? UNKNOWN : dated.format(seconds * 1000));
export const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString("en-GB");

export function duration(seconds) {
  if (seconds == null) return UNKNOWN;
  if (seconds > 0 && seconds < 0.1) return "<0.1 s";
  if (seconds < 120) return `${number(Math.max(seconds, 0))} s`;
  if (seconds < 7200) return `${number(seconds / 60)} min`;
  return seconds < 172_800 ? `${number(seconds / 3600)} h` : `${number(seconds / 86_400)} days`;
}

export function ratingMove(before, after) {
  if (before == null || after == null) return after == null ? "erased" : `set to ${rating(after)}`;
  return `${rating(before)} → ${rating(after)} (${points(after - before)})`;
}

// What an average covers. That is less than the chosen range when workers have not run for all of it.
export function covered({ start, end }, now) {
  return now - end > LATE_SECONDS ? `from ${clock(start)} to ${clock(end)}` : `over the last ${duration(end - start)}`;
}

// A shortage of game servers. A key that may not see attributes gets none.
export function heldBack({ message, attributes }) {
  const values = Object.values(attributes ?? {});
  return values.length ? `${message} (${values.join(", ")})` : message;
}
